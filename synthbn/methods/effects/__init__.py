"""The joint fit: one risk model, fitted to all that the studies printed."""
