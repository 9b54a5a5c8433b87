"""Where the templates and examples that ship with synthbn are."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel holds them inside the package; a checkout keeps them at its top level.
_ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent

TEMPLATES = _ROOT / "templates"
STARTER_MODEL = TEMPLATES / "starter" / "model.toml"
FIRST_EXAMPLES = TEMPLATES / "starter" / "examples-0.1.sha256"
"""The examples' files as version 0.1 copied them. It left no record, so this shows which are untouched."""
LITERATURE = _ROOT / "literature"
SCENARIOS = _ROOT / "scenarios"


def templates(folder: str, *, autoescape: bool = False, lstrip_blocks: bool = False) -> Environment:
    return Environment(
        loader=FileSystemLoader(TEMPLATES / folder),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=lstrip_blocks,
        keep_trailing_newline=True,
    )
