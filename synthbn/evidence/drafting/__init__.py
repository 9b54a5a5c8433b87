"""What a sheet suggests for a model file."""
