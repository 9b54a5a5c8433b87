"""What the words of a table's headers, headings and caption say."""

import re
from functools import lru_cache

from synthbn.model.text import fold


def _initials(letters: str) -> str:
    """As in `OR`, `aOR`, `AdjOR` and `ORs`. The case matters, as `or` is a word."""
    return rf"(?<![A-Za-z])(?:[aAcCuUm]|cs|[aA]dj)?(?:{letters})(?:s|[a-d]|adj)?(?![A-Za-z])"


_MEASURES = {
    "SHR": r"\ba?[sS][dD]?-?HRs?\b|(?i:\bsub-? ?(?:distribution(?:al)?[ -])?(?:hazards?|HRs?\b)|fine\W+(?:and )?gray)",
    "HR": _initials("HR|IRR") + r"|(?i:haz(?:ards?|\.)? ra[td]io|rate ratio|relative hazard)",
    "OR": _initials(r"O\.?R") + r"|(?i:odds?[ -]ra[td]io|^odds\b)",
    "RR": _initials(r"RR|PR(?= ?[(\[]?9\d)") + r"|(?i:risk ratio|relative risk(?! red)|prevalence ratio)",
}
_REGRESSIONS = {"HR": r"\bcox\b|proportional[- ]hazard", "OR": r"\blogistic\b"}
_EXPONENT = re.compile(r"\bexp ?[(\[]? ?(?:b|β|ss|beta|coef\w*)\b")
_INTERVAL = re.compile(r"(?<![a-z])(?:c\.?[il]s?|ic|[lu]c[il]|confidence|lower|upper|(95|95\.0|97\.5) ?%)(?![a-z])")
_P = re.compile(r"(?:^|[ (])(?:p|pr|sig|significance|prob\w*)(?:[- ]?val\w*)?[a-d]?(?:$|[ .)(>*])")
_NOT_RATIOS = re.compile(
    r"\b(?:au(?:ro)?c|area under|c[- ](?:index|statistic)|(?:ls)?means?|medians?|iqr|range|differences?"
    r"|sensitivity(?! anal)|specificity|[pn]pv|accuracy|nri|idi|coef\w*|beta|β|slope|change|likelihood|lr|smd|arr"
    r"|(?<!group )(?<!model )(?<!arm )b|nnt|person.years)\b|(?<![\d ]) ?%"
)
_LOGGED = re.compile(r"\b(?:log|ln)\W*(?:or|hr|rr|odds|haz)")
_CRUDE = re.compile(r"\b(?:(?:uni|bi)-? ?varia\w+|(?:un|non|not)[- ]?adj\w*|crude|(?:single|mono)[- ]?factor\w*|uva)\b")
_ADJUSTED = re.compile(
    r"\b(?:multi-? ?(?:varia|factor)\w*|multiple (?:\w+ ){1,2}?(?:regression|analysis)|adjust\w+|adj|mva|stepwise"
    r"|(?:backwards?|forward) (?:selection|elimination)"
    r"|(?:final|full) model|independent(?:ly)? (?:\w+ )?(?:predict|risk|associated|factor|prognos)\w*)\b"
)
ANALYSIS = re.compile(r"\b(?:(?:uni|multi|bi)[- ]?varia\w+|(?:un|non-?)?adjusted(?! for)|adj|crude)\b", re.IGNORECASE)
_COVARIATES = re.compile(r"(?i)(?:adjust|controll)\w+(?: was made| were made)? for:? (.+?)(?:\.(?: |$)|;|\n|$)")
_BEFORE_OUTCOME = (
    r"(?:(?:\d+|one|two|three|five|ten)[- ]?(?:d|days?|weeks?|months?|y|years?)|in-? ?hospital|hospital|p?icu|overall"
    r"|all[- ]cause|cardiovascular|cardiac|(?:long|short)[- ]term|early|late|local|distant"
    r"|(?:(?:breast|prostate|lung|colorectal) )?cancer(?:[- ]specific)?|non-?\w+|sudden|neonatal|maternal|infant|graft"
    r"|(?-i:(?![OHR]R|CI)[A-Z]{2,4})|(?:peri|post)-?(?:operative|natal)|\w+[- ](?:free|specific|related))[- ]"
)
_EVENT = r"(?:mortality|survival|deaths?|recurrence|relapse)"
_OUTCOME = re.compile(
    rf"(?i:\b(?:{_BEFORE_OUTCOME})*{_EVENT}\b|\btime to (?:{_EVENT}|progression|(?:treatment )?failure)\b)"
    r"|\b(?:OS|[PDRE]FS|[CD]SS|TTP|MACE)\b"
)
_OUTCOME_AFTER = re.compile(
    r"(?i)(?:(?:predictors?|factors?|determinants|correlates|prediction|odds|risk) (?:of|for)|associated with"
    r"|predicting|related to|affecting|influencing) (?:the )?(?:development of )?"
    r"(?!.{0,20}\b(?:factors?|predictors?|variables)\b)(.{3,60}?)"
    r"(?= (?:in|among|using|by|according|from|based|with|after|and|on)\b| ?[(,.:;]|$)"
)
_MODEL = re.compile(r"\b(?:model\w*|step \d|analys[ie]s|regression)\b")
_METHOD = re.compile(r"(?i)\b(?:model(?:s|l?ing)?|binary|logistic|regression|cox|proportional|hazards?|log.rank)\b")
_GROUP = re.compile(
    r"\b(?:cohort|(?:data ?)?set|population|subgroup|(?:all |^)(?:patients|participants|subjects)(?=$| with| \()"
    r"|(?<!of )patients$)"
    r"(?![a-z])"
)
_OF_NUMBERS = re.compile(
    r"(?i)\b(?:9\d(?:\.\d)? ?%|c\.?[il]s?\b\.?|confidence|intervals?|limits?|bound|analys[ie]s"
    r"|(?:lower|upper|higher)(?! (?!limit|bound|c\.?[il]|conf|upper|p\b)[a-z])|values?|p\b|exp ?\(\w+\))"
    r"|\(?\bn ?= ?[\d, ]+\)?"
)


def measure_named(text: str) -> str:
    """The one measure that the text names."""
    named = [measure for measure, pattern in _MEASURES.items() if re.search(pattern, text)]
    return named[0] if len(named) == 1 or named == ["SHR", "HR"] else ""


@lru_cache(maxsize=256)
def measure_implied(text: str) -> str:
    """By the name of the measure, or else of the regression."""
    implied = [measure for measure, pattern in _REGRESSIONS.items() if re.search(pattern, fold(text))]
    return measure_named(text) or (implied[0] if len(implied) == 1 else "")


@lru_cache(maxsize=4096)
def names_ratio(text: str) -> bool:
    is_named = any(re.search(pattern, text) for pattern in _MEASURES.values()) or _EXPONENT.search(fold(text))
    return bool(is_named) and not _LOGGED.search(fold(text))


def measure_alone(words: str) -> str:
    """The measure in a header's folded words, if its column holds just that: not `hr per sd`, or `lower hr`."""
    header = re.sub(r"\b(a|cs)?(hr|or|rr)s?\b", lambda initials: initials[2].upper(), words)
    is_other = own_words(header) or re.search(r"\b(lower|upper|higher|limit|bound|interval|p|for|of|rate)s?\b", header)
    return "" if is_other else measure_named(header)


def names_interval(text: str) -> bool:
    return bool(_INTERVAL.search(fold(text)))


def names_p(text: str) -> bool:
    return bool(_P.search(fold(text))) and not re.search(r"interaction|^[^(]*trend|heterogen", fold(text))


def names_other_number(text: str) -> bool:
    return bool(_NOT_RATIOS.search(_EXPONENT.sub("", fold(text))) or _LOGGED.search(fold(text)))


@lru_cache(maxsize=4096)
def adjustments(text: str) -> frozenset[str]:
    """Whether the results that the text speaks of are adjusted: "yes", "no", both or neither."""
    words = fold(text)
    is_crude = _CRUDE.search(words) or re.search(r"\b[cu](?:OR|HR|RR|PR)|\b[CU][OH]R\b", text)
    is_adjusted = _ADJUSTED.search(_CRUDE.sub("", words)) or re.search(r"\b[aA](?:dj)?(?:OR|HR|I?RR|PR)|Radj", text)
    return frozenset(verdict for verdict, said in (("no", is_crude), ("yes", is_adjusted)) if said)


def covariates(text: str) -> str:
    """Those of the text's only `adjusted for`, if it lists them all."""
    lists = _COVARIATES.findall(text)
    if len(lists) != 1 or re.search(r"\b(all|other|model|plus|above|table|variables|covariates)\b", fold(lists[0])):
        return ""
    return re.sub(r",? and ", ", ", re.sub(r" ?\([^()]*\)|\).*", "", lists[0])).strip()


@lru_cache(maxsize=4096)
def outcome_named(text: str) -> str:
    """The one usual outcome that the text names, such as `30-day mortality`. `Death or stroke` is not death."""
    text = re.sub(r"\([A-Z]{2,4}\)|\( ?[nN] ?[=≥][^()]*\)", "", text)
    outcomes = list({fold(outcome[0]): outcome[0] for outcome in _OUTCOME.finditer(text)}.values())
    if len(outcomes) != 1:
        return ""
    name = re.escape(outcomes[0])
    is_composite = re.search(rf"{name}(,? or |/(?![\dnN]|total|patients))|(\bor |/){name}", text)
    return "" if is_composite else outcomes[0]


def outcome_in_caption(caption: str) -> str:
    title = re.sub(r"(?i)survival analys[ie]s", "", caption.split(". ")[0])
    after = _OUTCOME_AFTER.search(title)
    outcome = after[1] if after and not _OUTCOME.search(after[1]) else outcome_named(title)
    name = re.escape(outcome)
    is_one_of_several = re.search(rf"{name}(, (?!uni|multi|bi|crude|unadj|adj)[^,]+)?,? and |\band {name}", title)
    follows_exposure = re.search(rf"(?i)\b(?:association|relation\w*) (?:between|of) .* and {name}(?!,? and )", title)
    return "" if is_one_of_several and not follows_exposure else outcome


def is_among_outcomes(name: str, caption: str) -> bool:
    """As `ICU admission` is in `Predictors of length of stay and ICU admission`."""
    after = _OUTCOME_AFTER.search(caption) or _OUTCOME.search(caption)
    listed = re.split(r" (?:in|among|by|according|using) ", fold(caption[after.start() :]))[0] if after else ""
    return len(name) > 2 and fold(name) in listed


def names_model(text: str) -> bool:
    return bool(_MODEL.search(fold(text)) or adjustments(text))


def names_group(text: str) -> bool:
    return bool(_GROUP.search(fold(text)))


def size_named(text: str) -> int | None:
    sizes = re.findall(r"\b[nN] ?= ?(\d{1,3}(?:[, ]\d{3})+|\d{1,9})", text)
    return int(re.sub(r"\D", "", sizes[0])) if len(sizes) == 1 else None


@lru_cache(maxsize=4096)
def own_words(header: str) -> str:
    """What a header says beyond the kind of its numbers: `Model 2`, or `Women`."""
    for pattern in _MEASURES.values():
        header = re.sub(f"(?:{pattern})s?", "", header)
    header = re.sub(r"[(\[](?:\W*|n\W*%\W*)[)\]]", "", _OF_NUMBERS.sub("", ANALYSIS.sub("", header)))
    header = re.sub(r"(?:[ ,;:./-]|\b(?:and|for|with|of)\b)+$", "", " ".join(header.split())).lstrip(" ,;:.-/")
    return header if re.search(r"\w", _METHOD.sub("", header)) else ""
