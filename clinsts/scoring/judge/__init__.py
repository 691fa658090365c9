"""The model that says whether a later snippet is covered by an earlier, changed, or new."""
