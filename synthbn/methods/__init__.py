"""The ways to a network. Each is a package here, whose `method.py` has a `Method` called `METHOD`."""

METHODS = (
    "ranked",
    "effects",
    "cox",
    "learned",
    "imported",
)
