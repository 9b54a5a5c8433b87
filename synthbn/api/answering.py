"""answer: settles a question by an edit to the model file."""

from pathlib import Path

from synthbn.api.result import File
from synthbn.files.model_file import read_toml
from synthbn.files.model_text import edited
from synthbn.files.output import write_files
from synthbn.model.answers import Edit


def answer(model: File, *edits: Edit) -> None:
    """Make these edits, each one of a problem's `answers`, in the model file. Its comments are kept."""
    path = Path(model)
    write_files({path: edited(read_toml(path).text, edits)}, inputs=())
