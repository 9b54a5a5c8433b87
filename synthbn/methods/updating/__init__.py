"""A network as the prior, and local patients as the data."""
