"""Bytes as text, in whatever encoding they were saved."""

import chardet

from synthbn.model.problems import Place, refusal

# What spreadsheets and editors save. In a short file, a rare code page would often fit by chance.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "mac-roman", "gb18030", "big5hkscs"),
    *(f"cp{number}" for number in (*range(1250, 1258), 874, 932, 949)),
)


def encoding_of(content: bytes) -> str | None:
    """None if the content is not text. All of it counts, since the first accent may come late."""
    return chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]


def decode(content: bytes, place: Place) -> str:
    """The text of a whole file, without its byte-order mark."""
    try:
        return content.decode(encoding_of(content) or "utf-8").lstrip("\ufeff")
    except UnicodeError:
        message = "The file is not text, or it mixes encodings."
        raise refusal("encoding", message, place, "save it as UTF-8 text.") from None
