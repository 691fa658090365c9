"""The `transformer` method: fine-tune a cross-encoder on general, then clinical pairs."""
