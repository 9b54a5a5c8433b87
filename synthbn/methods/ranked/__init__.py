"""The ranked method."""
