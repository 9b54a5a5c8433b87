"""Searching for a network's arcs and fitting its tables, on patients as integer codes that never leave memory."""
