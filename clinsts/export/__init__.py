"""Trimmed notes, changes, briefs and the other forms that a result leaves in. Internal."""
