"""Expected values are the text that was encoded."""

import pytest

from synthbn.files.decoding import decode
from synthbn.model.problems import InputError, Place


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_accent_that_comes_late_is_read(encoding):
    text = "// a plain line\n" * 30_000 + "Größe für Müller\n"
    assert decode(text.encode(encoding), Place("f")) == text


def test_an_empty_file_is_empty_text():
    assert decode(b"", Place("f")) == ""


def test_what_is_not_text_is_refused():
    with pytest.raises(InputError, match="not text"):
        decode(bytes(range(256)) * 4, Place("f"))
