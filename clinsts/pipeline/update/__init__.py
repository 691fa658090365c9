"""What new notes, a rescore or an erasure change in a stored result."""
