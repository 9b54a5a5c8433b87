"""How a long command tells of its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is told what is being done, how many are done, and how many there are."""
