"""A module for each step of the work, with its templates in a folder of the same name."""
