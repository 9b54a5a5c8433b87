"""What the words of a table's headers, headings and caption say."""

import re

from synthbn.model.text import fold

_MEASURES = {
    "SHR": r"\b(?:a?[sS][dD]?-?HRs?\b|(?i:sub-? ?(?:distribution(?:al)?[ -])?(?:hazards?|HRs?\b)|fine\W+(?:and )?gray))",
    "HR": r"(?<![A-Za-z])(?:[aAcu]|cs|[aA]dj)?(?:HR|IRR)(?:s|[a-d]|adj)?(?![A-Za-z])|(?i:haz(?:ards?|\.)? ra[td]io|rate ratio|relative hazard)",
    "OR": r"(?<![A-Za-z])(?:[aAcCuUm]|[aA]dj)?O\.?R(?:s|[a-d]|adj)?(?![A-Za-z])|(?i:odds?[ -]ra[td]io|^odds\b)",
    "RR": r"(?<![A-Za-z])(?:[aAcCu]|[aA]dj)?RR(?:s|[a-d]|adj)?(?![A-Za-z])|\b[aAc]?PRs?\b(?= ?[(\[])|(?i:risk ratio|relative risk|prevalence ratio)",
}
_EXPONENT = re.compile(r"\bexp ?[(\[]? ?(?:b|β|ss|beta|coef\w*)\b")
_CRUDE = re.compile(r"\b(?:uni-? ?varia\w+|bi-?varia\w+|(?:un|non|not)[- ]?adj\w*|crude|(?:single|mono)[- ]?factor\w*|uva)\b")
_ADJUSTED = re.compile(r"\b(?:multi-? ?(?:varia|factor)\w*|multiple (?:\w+ ){1,2}?(?:regression|analysis)|adjust\w+|adj|mva|independent(?:ly)? (?:\w+ )?(?:predict|risk|associated|factor|prognos)\w*|stepwise|final model)\b")
ANALYSIS = re.compile(r"\b(?:(?:uni|multi|bi)[- ]?varia\w+|(?:un)?adjusted(?! for)|adj|crude)\b", re.IGNORECASE)
_P = re.compile(r"(?:^|[ (])(?:p|pr|sig|significance|prob\w*)(?:[- ]?val\w*)?[a-d]?(?:$|[ .)(>*])")
_NOT_RATIOS = re.compile(
    r"\b(?:au(?:ro)?c|area under|c[- ](?:index|statistic)|means?|medians?|iqr|range|differences?|sensitivity(?! anal)"
    r"|specificity|[pn]pv|accuracy|nri|idi|coef\w*|beta|β|b|slope|change|likelihood|lr|smd|arr|nnt)\b|(?<![\d ]) ?%"
)
_TIME = r"(?:(?:\d+|one|two|three|five|ten)[- ]?(?:d|days?|weeks?|months?|y|years?)[- ])"
_KIND = (
    r"(?:(?:in-? ?hospital|hospital|p?icu|overall|all[- ]cause|cardiovascular|cardiac|(?:long|short)[- ]term|early|late"
    r"|local|distant|\w+[- ](?:free|specific|related))[- ])"
)
_OUTCOME = re.compile(rf"(?i:\b(?:{_TIME}|{_KIND})*(?:mortality|survival|death|recurrence|relapse)\b|\btime to \w+( failure)?)|\b(?:OS|[PDRE]FS|[CD]SS|TTP|MACE)\b")
_OUTCOME_AFTER = re.compile(
    r"(?:(?:predictors?|factors?|determinants|correlates|prediction|odds|risk) (?:of|for)|associated with|predicting|related to"
    r"|affecting|influencing) (?:the )?(?!.{0,20}\b(?:factors?|predictors?|variables)\b)(.{3,60}?)"
    r"(?= (?:in|among|using|by|according|from|based|with|after|and|on)\b| ?[(,.:;]|$)",
    re.IGNORECASE,
)
_MODEL = re.compile(r"\b(?:model\w*|step \d|analys[ie]s|regression)\b")
_METHOD = re.compile(r"(?i)\b(?:model(?:s|l?ing)?|(?:binary )?logistic|regression|cox|proportional|hazards?|log.rank|test|results?)\b")
_GROUP = re.compile(r"\b(?:cohort|(?:data ?)?set|population|(?:all |^)(?:patients|participants|subjects)(?=$| with| \()|subgroup)\b")
_HEADER_WORDS = re.compile(
    r"(?i:\b(?:9\d(?:\.\d)? ?%|c\.?[il]s?\b\.?|confidence|intervals?|limits?|lower|upper|bound|analys[ie]s|values?|p\b|(?:and|for|with|of)$))"
    r"|\(?\b[nN] ?= ?[\d, ]+\)?"
)


def measure_named(text: str) -> str:
    """The one measure that the text names."""
    named = [measure for measure, pattern in _MEASURES.items() if re.search(pattern, text)]
    return named[0] if len(named) == 1 or named[:2] == ["SHR", "HR"] else ""


def measure_implied(text: str) -> str:
    """By the name of the measure, or else of the regression."""
    regressions = {"HR": r"\bcox\b|proportional[- ]hazard", "OR": r"\blogistic\b"}
    implied = [measure for measure, pattern in regressions.items() if re.search(pattern, fold(text))]
    return measure_named(text) or (implied[0] if len(implied) == 1 else "")


def names_ratio(text: str) -> bool:
    return any(re.search(pattern, text) for pattern in _MEASURES.values()) or bool(_EXPONENT.search(fold(text)))


def names_interval(text: str) -> bool:
    return bool(re.search(r"(?<![a-z])(?:c\.?[il]s?|ic|[lu]c[il]|confidence|lower|upper|95(\.0)? ?%|97\.5|2\.5 ?%)(?![a-z])", fold(text)))


def names_p(text: str) -> bool:
    return bool(_P.search(fold(text))) and not re.search(r"interaction|trend|heterogen", fold(text))


def names_other_number(text: str) -> bool:
    return bool(_NOT_RATIOS.search(_EXPONENT.sub("", fold(text)))) or bool(re.search(r"\b(log|ln)\W*(or|hr|rr|odds|haz)", fold(text)))


def adjustments(text: str) -> set[bool]:
    """Which of adjusted (True) and unadjusted (False) results the text speaks of."""
    words = fold(text)
    is_crude = _CRUDE.search(words) or re.search(r"\b[cu](?:OR|HR|RR|PR)|\b[CU]OR\b", text)
    is_adjusted = _ADJUSTED.search(_CRUDE.sub("", words)) or re.search(r"\b(?:[aA]|[aA]dj)(?:OR|HR|RR|PR|IRR)|Radj", text)
    return {verdict for verdict, said in ((False, is_crude), (True, is_adjusted)) if said}


def covariates(text: str) -> str:
    """Those of the text's only `adjusted for`, as a list."""
    lists = re.findall(r"(?:adjust\w+|controll\w+)(?: was made| were made)? for:? (.+?)(?:\.(?: |$)|;|\n|$)", text, re.IGNORECASE)
    if len(lists) != 1 or re.search(r"\b(all|other|model|plus|above|table|variables|covariates)\b", fold(lists[0])):
        return ""
    return re.sub(r",? and ", ", ", re.sub(r" ?\([^()]*\)|\).*", "", lists[0])).strip()


def outcome_named(text: str) -> str:
    outcomes = {fold(outcome[0]): outcome[0] for outcome in _OUTCOME.finditer(re.sub(r"\([A-Z]{2,4}\)", "", text))}
    return next(iter(outcomes.values())) if len(outcomes) == 1 else ""


def outcome_in_caption(caption: str) -> str:
    title = re.sub(r"(?i)survival analys[ie]s", "", caption.split(". ")[0])
    after = None if _OUTCOME.search(title) else _OUTCOME_AFTER.search(title)
    if after and title[after.end() :].startswith(" and "):
        return ""
    return after[1] if after else outcome_named(title)


def is_among_outcomes(name: str, caption: str) -> bool:
    """As `ICU admission` is in `Predictors of length of stay and ICU admission`."""
    after = _OUTCOME_AFTER.search(caption)
    listed = re.split(r" (?:in|among|by|according|using) ", fold(caption[after.start(1) :]))[0] if after else ""
    return len(name) > 2 and fold(name) in listed


def names_model(text: str) -> bool:
    return bool(_MODEL.search(fold(text)) or adjustments(text))


def names_group(text: str) -> bool:
    return bool(_GROUP.search(fold(text)))


def size_named(text: str) -> int | None:
    sizes = re.findall(r"\b[nN] ?= ?(\d{1,3}(?:[, ]\d{3})+|\d{1,9})", text)
    return int(re.sub(r"\D", "", sizes[0])) if len(sizes) == 1 else None


def own_words(header: str) -> str:
    """What a header says beyond the kind of its numbers: `Model 2`, or `Women`."""
    for pattern in _MEASURES.values():
        header = re.sub(f"(?:{pattern})s?", "", header)
    header = re.sub(r"(?i)exp ?\(\w+\)", "", ANALYSIS.sub("", header))
    header = re.sub(r"[(\[][\W]*[)\]]", "", _HEADER_WORDS.sub("", header))
    return " ".join(header.split()).strip(" ,;:.-/") if re.search(r"\w", _METHOD.sub("", header)) else ""
