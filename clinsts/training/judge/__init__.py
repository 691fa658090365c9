"""The `judge` method: train the model that decides verdicts."""
