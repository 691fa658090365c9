"""One spelling for each thing that a note can say in several."""
