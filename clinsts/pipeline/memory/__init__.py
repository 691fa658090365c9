"""Decide notes that the caller holds, with no result folder."""
