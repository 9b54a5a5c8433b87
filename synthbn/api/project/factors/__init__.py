"""A version's factors: those that it might have, each one in full, and the edits to them."""
