"""A merged state takes the values that were too rare to name. It must not take a named state in another spelling."""

import re
from collections.abc import Iterable

from synthbn.files.cells import CellError, shown
from synthbn.model.disclosure import FEWEST_PATIENTS
from synthbn.model.problems import Log, quoted
from synthbn.model.text import fold
from synthbn.model.variable import Variable

_SHORTEST_WORD = 4
_RARE_SHARE = 0.2


def mistyped(text: str, variable: Variable, state: str) -> CellError | None:
    """The fault of a value that looks less like a rare one, for the merged `state`, than like a named one."""
    if variable.is_numeric or variable.merged[state] != ("", ""):
        return None
    labels = [label for each in variable.states for label in (each, *variable.values.get(each, ()))]
    if meant := next((label for label in labels if _is_slip(fold(text), fold(label))), None):
        return _fault(text, variable, state, f'did you mean "{meant}"?')
    is_code = text.strip().isdigit() and not any(re.search(r"\d", label) for label in labels)
    return not_rare(text, variable, state) if is_code else None


def is_common(patients: int, among: int) -> bool:
    return patients >= FEWEST_PATIENTS and patients > _RARE_SHARE * among


def not_rare(text: str, variable: Variable, state: str) -> CellError:
    return _fault(text, variable, state, f"if it stands for one of {quoted(variable.states)}, type that.")


def say_merged(variable: Variable, texts: Iterable[str], state: str, log: Log) -> None:
    message = f'In "{variable.name}", the state "{state}" holds the values too rare to name, and took {quoted(texts)}.'
    log.private.note("merged-value", message)


def _fault(text: str, variable: Variable, state: str, fix: str) -> CellError:
    message = f'{shown(text)} is in no state of "{variable.name}".'
    return CellError(message, f'{fix} If it is a value too rare to have its own state, type "{state}".')


def _is_slip(typed: str, label: str) -> bool:
    """Other spacing, a word cut short, or one wrong letter. `Type 3` and `Hepatitis C` are values of their own."""
    typed_words, words = (re.findall(r"[^\s_./-]+", text) for text in (typed, label))
    if "".join(typed_words) == "".join(words):
        return True
    differing = [(own, word) for own, word in zip(typed_words, words, strict=False) if own != word]
    if len(typed_words) != len(words) or len(differing) != 1:
        return False
    own, word = differing[0]
    if not (own.isalpha() and word.isalpha()) or len(word) < _SHORTEST_WORD:
        return False
    if own[:-1] == word[:-1] and len(word) > _SHORTEST_WORD:
        return False  # as "SiteB" is beside "SiteA"
    return word.startswith(own) or bool(_less_a_letter(own) & _less_a_letter(word))


def _less_a_letter(word: str) -> set[str]:
    """Two words share one of these if a letter was dropped, added, changed or moved."""
    return {word[:i] + word[i + 1 :] for i in range(len(word) + 1)}
