"""One patient as plain text, for a person or a language model."""
