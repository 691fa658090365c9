"""Name the parts of a sentence: its drugs, quantities, sides and other attributes."""
