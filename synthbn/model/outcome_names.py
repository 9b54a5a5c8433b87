"""When two labels name one outcome, and when they are only near."""

import re
from functools import lru_cache

from synthbn.model.text import fold

_IN_FULL = {
    "os": "overall survival",
    "pfs": "progression free survival",
    "dfs": "disease free survival",
    "idfs": "invasive disease free survival",
    "ddfs": "distant disease free survival",
    "rfs": "relapse free survival",
    "lrfs": "local relapse free survival",
    "efs": "event free survival",
    "mfs": "metastasis free survival",
    "dmfs": "distant metastasis free survival",
    "css": "cancer specific survival",
    "dss": "disease specific survival",
    "bcss": "breast cancer specific survival",
    "dfi": "disease free interval",
    "ttp": "time to progression",
    "mace": "major adverse cardiovascular events",
    "mi": "myocardial infarction",
    "hf": "heart failure",
    "cv": "cardiovascular",
    "aki": "acute kidney injury",
    "vte": "venous thromboembolism",
    "lt": "liver transplant",
    "hcc": "hepatocellular carcinoma",
    "hgd": "high grade dysplasia",
    "eac": "esophageal adenocarcinoma",
    "oac": "esophageal adenocarcinoma",
    "transplantation": "transplant",
    "mortality": "death",
}
_GLOSS = re.compile(r"(.+?) ?\((.+)\)")
_OR = re.compile(r"\band/or\b|\bor\b|/")
_WORD = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[<>=+]")


def _words(text: str) -> list[str]:
    """Abbreviations are written out, and spelling is American and singular."""
    in_full = " ".join(_IN_FULL.get(word, word) for word in _WORD.findall(re.sub(r"\.(?!\d)", "", text)))
    in_full = in_full.replace("recurrence free", "relapse free")  # RFS stands for both
    american = re.sub(r"[ao](?=e)|(?<=\w\wo)u(?=r)", "", in_full).replace("isation", "ization")
    return [re.sub(r"(?<=\w{3})s$", "", word) for word in american.split()]


@lru_cache(maxsize=4096)
def outcome_key(label: str) -> str:
    """The same for labels that are plainly one outcome: `OS` and `Overall survival`, `death or LT` and `LT/death`."""
    text = fold(label)
    if gloss := _GLOSS.fullmatch(text):
        short, long = sorted(gloss.groups(), key=len)
        initials = "".join(word[0] for word in _WORD.findall(long))
        if short == initials or _words(short) == _words(long):
            text = long
    return "/".join(sorted("".join(_words(part)) for part in _OR.split(text)))


_GOOD = re.compile(
    r"\b(respon(se|der)|remission|recovery|cured?|succes|successful|healing|improvement|resolution|clearance|pcr|svr"
    r"|(good|favorable) (\w+ )?outcome|survived|alive|survival to|live birth)\b"
)
_UNDONE = re.compile(
    r"\b(non?|not|lack|los|absence|without|failure|failed|poor|inadequate|incomplete|insufficient|suboptimal|delayed"
    r"|duration|after|non(respon|remis|heal|recov)\w+)\b"
)
_BAD = re.compile(r"\b(death|died|relapse|recurrence|progression|failure|readmission)\b(?! free)")
_FAMILIES = {
    "relapse or death": re.compile(r"(disease|event) free|(relapse|recurrence).* death|death .*(relapse|recurrence)"),
    "progression": re.compile(r"progression"),
    "relapse": re.compile(r"relapse|recurrence|cancer free"),
    "metastasis": re.compile(r"metasta"),
    "death": re.compile(r"death|died|survival"),
}
GOOD_EVENT = frozenset({"a good event"})
_TIMING = re.compile(r"\d.*|time|to|at|by|in|within|first|early|late|any|day|week|month|year|rate|risk|of|free")


def is_good_event(label: str) -> bool:
    """Survival is not one: a hazard ratio "for overall survival" is that of death."""
    text = " ".join(_words(fold(label)))
    return bool(_GOOD.search(text)) and not _UNDONE.search(text) and not _BAD.search(text)


def is_bare_survival(label: str) -> bool:
    """`survival` or `30-day survival`, whose odds may be those of living. `Overall survival` names an analysis."""
    words = [word for word in _words(fold(label)) if not _TIMING.fullmatch(word) or word == "free"]
    return words in (["survival"], ["hospital", "survival"], ["icu", "survival"])


def is_bad_event(label: str) -> bool:
    text = " ".join(_words(fold(label)))
    if _GOOD.search(text):
        return not is_good_event(label)
    return bool(_BAD.search(text)) and not re.match(r"(no|freedom from)\b", text)


def is_usual_outcome(label: str) -> bool:
    """`OS`, `mortality` or `relapse-free survival`: a label that can hardly be anything but an outcome."""
    words = _words(fold(label))
    return bool(words) and words[-1] in ("survival", "death", "relapse", "recurrence", "progression")


def topics(label: str) -> frozenset[str]:
    """What a label is about. Labels that share a topic are near, and only the user can say that they are one."""
    if is_good_event(label):
        return GOOD_EVENT
    text = re.sub(r"(?<=\w) ?\(.*\)", "", fold(label))
    in_full = " ".join(_words(text))
    if family := next((name for name, pattern in _FAMILIES.items() if pattern.search(in_full)), None):
        return frozenset({family})
    parts = ([word for word in _words(part) if not _TIMING.fullmatch(word)] for part in _OR.split(text))
    return frozenset("".join(words) for words in parts if words)
