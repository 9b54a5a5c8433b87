"""Which of an outcome's values is the event, as far as its header and its words show."""

import re
from collections.abc import Sequence

from synthbn.files.cohort.codes import says_no_outcome
from synthbn.files.cohort.header import header_words
from synthbn.model.problems import nearest
from synthbn.model.text import fold

_DEATH = re.compile(r"dead|died|deaths?|deceased|expired")
_RELAPSE = re.compile(r"relapsed?|recurred|recurrence|progressed|progression|progressor|metastas[ie]s")
_MARK = re.compile(r"1|yes|y|true|present|positive")
_EVENT = re.compile(rf"{_MARK.pattern}|event|poor|bad|malignant|failed|failure|{_DEATH.pattern}|{_RELAPSE.pattern}")
_NO_EVENT = re.compile(
    r"0|no?|false|absent|negative|none|good|benign|alive|living|surviv(ed|or|al)|cens\w*|(no|not|non)\b.+|.+\bfree"
)
_REVERSED = re.compile(
    r"\b((?!un|non?)\w*(cnsr|cens|censor(ed|ing)?)|censur\w+|zensiert"
    r"|(is)?alive|living|surviv(al|ed|es|ing|ors?)|\w*free"
    r"|(no|non|not|without) ?(event|relapse|recurrence|progression|death|dead))(?![a-z])"
    r"|^(is |still )?(lost( to .*)?|ltfu|withdr[ae]wn?|drop(ped)? ?out|ongoing|well|stable|healthy|normal)$"
)
_LEGEND = re.compile(r"\b([01]) ?[=:] ?([^\W\d]+(?:[ -][^\W\d]+)*)")
_GOOD = re.compile(r"\b(remission|cured?|recover(ed|y)|healed|ned|respon(se|ded|der)|success(ful)?)\b")
_STATUS = re.compile(r"\b(status|event|death|dead|died)\b")
_ONLY_AN_ENDPOINT = re.compile(r"\b(\w* ?free )?survival\b")


def may_mark_no_event(header: str) -> bool:
    """Whether Yes or 1 under this header may mean that the event did not happen, as under `censored` or `alive`."""
    legend = dict(_LEGEND.findall(fold(header)))
    zero, one = legend.get("0", ""), legend.get("1", "")
    if _EVENT.fullmatch(zero) or _NO_EVENT.fullmatch(one):
        return True
    if _EVENT.fullmatch(one) and not _MARK.fullmatch(one):
        return False  # as in "status (0=alive, 1=dead)"
    words = header_words(header)
    # In "disease-free survival event", the first words only say which event.
    if _STATUS.search(words):
        words = _ONLY_AN_ENDPOINT.sub("", words)
    return bool(_REVERSED.search(words))


def names_good_outcome(name: str) -> bool:
    return bool(_GOOD.search(header_words(name)))


def says_death(label: str) -> bool:
    return bool(_DEATH.fullmatch(fold(label)))


def says_relapse(label: str) -> bool:
    return bool(_RELAPSE.fullmatch(fold(label)))


def names_an_event(header: str) -> bool:
    return any(_EVENT.fullmatch(word) and not _MARK.fullmatch(word) for word in header_words(header).split())


def plain_event(header: str, states: Sequence[str]) -> str | None:
    """The one state that is an event, if each other says that there was none, or that it is not known."""
    others = [state for state in states if not (_NO_EVENT.fullmatch(fold(state)) or says_no_outcome(fold(state)))]
    if len(others) != 1 or not _EVENT.fullmatch(label := fold(others[0])):
        return None
    return None if _MARK.fullmatch(label) and may_mark_no_event(header) else others[0]


def shuffles(label: str, event: str) -> bool:
    return label.isalpha() and sorted(label) == sorted(event)


def misspells(label: str, event: str) -> bool:
    """Whether a folded label may be the event, mistyped, cut short or in another word."""
    if re.findall(r"\d+", label) != re.findall(r"\d+", event):
        return False  # "grade 2" is not a slip for "grade 3".
    short, long = sorted((label, event), key=len)
    if re.match(r"(no|non|not|un|dis)[- ]?" + re.escape(short), long):
        return False
    if long.startswith(short) or (says_death(label) and says_death(event)):
        return True
    if re.fullmatch(r"[a-z]{2,}" + re.escape(short), long):
        return False  # nor is "nmrec" one for "rec"
    return nearest(label, [event], cutoff=0.7) is not None


def is_other_kind(label: str, event: str) -> bool:
    """Whether whole words set a label apart from the event, as in `cardiac death` and `cancer death`."""
    own, events = (set(re.findall(r"[^\W_]+", text)) for text in (label, event))
    is_mistyped = any(nearest(word, events - own, cutoff=0.7) for word in own - events)
    return bool(own & events) and own != events and not is_mistyped
