"""BN-Cox: a published survival equation as a time-indexed network."""
