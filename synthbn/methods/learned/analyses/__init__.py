"""The analyses of a learned network. `learning.analysis` runs them all."""
