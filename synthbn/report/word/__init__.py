"""The manuscript, as a Word file."""
