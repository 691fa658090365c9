"""Distil the screen from a trained judge, on notes that need no labels."""
