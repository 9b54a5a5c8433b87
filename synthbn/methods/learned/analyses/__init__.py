"""The analyses of a learned network. `learned.analysis` runs them all."""
