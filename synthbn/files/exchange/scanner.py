"""The words of a BIF or NET file, one at a time."""

import re
from collections.abc import Iterator

from synthbn.files.decoding import decode
from synthbn.files.exchange.parsed import MEND
from synthbn.model.problems import InputError, Place, refusal


class Scanner:
    """`comment` is a pattern, and `signs` are the characters that are words by themselves. Commas count as spaces."""

    def __init__(self, content: bytes, file: str, comment: str, signs: str) -> None:
        self._text = decode(content, Place(file))
        signs = re.escape(signs)
        pattern = rf'{comment}|("(?>[^"\\]|\\.)*+"?|[{signs}]|(?>(?!{comment})[^\s,"{signs}])++)'
        self._words = (word for word in re.finditer(pattern, self._text, re.DOTALL) if word[1])
        self._next = next(self._words, None)
        self._file, self._start, self._counted, self._line = file, 0, 0, 1

    @property
    def ahead(self) -> str:
        """The next word as written, or nothing at the end of the file."""
        return self._next[1] if self._next else ""

    def place(self, key: str) -> Place:
        """The line of the last word taken."""
        self._line += self._text.count("\n", self._counted, self._start)
        self._counted = self._start
        return Place(self._file, row=self._line, key=key)

    def take(self) -> str:
        """The next word, without its quotes."""
        if self._next is None:
            message = "The file ends in the middle of the network."
            raise refusal("damaged", message, Place(self._file), "copy or save it again.")
        word, self._start = self._next[1], self._next.start()
        self._next = next(self._words, None)
        return re.sub(r'\\(["\\])', r"\1", word[1:-1]) if word[0] == '"' else word

    def skip(self, word: str) -> bool:
        """Take the next word if it is this one."""
        is_next = self.ahead.lower() == word
        if is_next:
            self.take()
        return is_next

    def expect(self, word: str) -> None:
        if not self.skip(word):
            raise self.unexpected(f'"{word}"')

    def until(self, sign: str, ignoring: tuple[str, ...] = ()) -> Iterator[str]:
        while self.ahead != sign:
            if self.ahead in ignoring:
                self.take()
            else:
                yield self.take()
        self.take()

    def unexpected(self, wanted: str) -> InputError:
        word = self.take()[:40]
        return refusal("damaged", f"The file has {word!r} where {wanted} should be.", self.place("syntax"), MEND)
