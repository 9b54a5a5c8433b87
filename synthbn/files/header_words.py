"""What a header's words say of its column, where it has none of the listed spellings."""

import re
from functools import lru_cache

from synthbn.model.text import fold

_RATIO = r"a?(?:s?hr|or|rr|irr)|(?:adjusted |adj )?(?:hazard|odds|risk) ratio|(?:adjusted|adj) (?:hr|or|rr)"
_EFFECT = rf"(?:{_RATIO}|(?:effect )?estimate|est|effect(?: size)?|es)"
_LOGGED = rf"(?:(?:log|ln) ?{_EFFECT}|te|yi?|beta|coef(?:ficient)?)"
_CI = r"(?:ci|c i|cl|conf(?:idence)?(?: int(?:erval)?)?|95|limit|lim|bound|boundary)"
_AROUND = rf"(?:{_CI}|{_EFFECT}|of|the|for|end|interval)"


def _limit(sure: str, after_measure: str, beside_ci: str) -> str:
    """`Low HR` may be a slow pulse and `HR max` a fast one, so such words need more around them."""
    any_word = f"{after_measure}|{beside_ci}"
    core = rf"{sure}|(?:{_EFFECT}) (?:{after_measure})|{_CI} (?:{any_word})|(?:{any_word}) {_CI}"
    return rf"(?:{_AROUND} )*(?:{core})(?: {_AROUND})*"


_RESULTS = {
    "lower": _limit("lower|lwr|lowerci|lowci|lci|lcl|ll|lb", "low|lo|l|0?25|2 5|0 025", "start|min|left|from"),
    "upper": _limit(
        "upper|upr|upperci|highci|uci|ucl|hci|ul|ub", "high(?:er)?|hi|up|u|h|(?:0 )?975|97 5", "end|max|right|to"
    ),
    "interval": rf"(?:{_EFFECT} )?(?:95 )?(?:ci|confidence intervals?)(?: 95)?(?: (?:of|for) {_EFFECT})?",
    "se": rf"sei|(?:se|std? ?err(?:or)?|standard error)(?: of)? ?(?:{_LOGGED}|{_EFFECT})?|(?:{_LOGGED}|{_EFFECT}) ?se",
    "estimate": rf"(?:{_RATIO}|effect(?: size)?|estimate|point|risk)(?: (?:or )?(?:{_RATIO}|estimate|est|value))+"
    r"(?: 95 ci)?|effect(?: size| estimate)? 95 ci",
    "p": rf"{_EFFECT} p(?: ?val(?:ue)?)?|p values",
}
_NAMING = r"(?:name|names|label|cat|category|type|group|of interest|studied|assessed|reported|measured|clean)"
_LABELS = {
    "study": r"studlab|slab|(?:(?:study|trial|paper|article|publication|first|lead|author|authors|s|year|name|label|id"
    r"|and|ref|reference|citation) )*(?:study|trial|paper|article|authors?)(?: (?:s|and|year|name|label|id|ref))*",
    "year": r"(?:pub|publ|publication|study) ?y(?:ea)?r|yr|year (?:published|pub|of study)|published",
    "events": r"(?:(?:total|n|no|number)(?: of)? )?(?:deaths|relapses|recurrences|outcome events)(?: n)?",
    "direction": r"(?:(?:effect|association) )?(?:dir|direction|sign)(?: of(?: the)? (?:effect|association))?",
    "adjusted": r"(?:is )?(?:adj|adjusted|multi ?varia(?:te|ble)|mva?)(?: y n| yes no)?",
    "n": r"ni|total|sample|(?:total |study )?(?:n|no|number|sample|sample size)(?: of)?"
    r"(?: (?:total|patients|participants|subjects|analy[sz]ed|n))+|total sample(?: size)?",
    "variable": r"(?:(?:risk|prognostic|candidate|main) )?(?:exposure|predictor|factor|variable|covariate"
    rf"|(?:bio)?marker|determinant)(?: (?:variable|factor))?(?: {_NAMING})?",
    "comparison": r"(?:(?:exposure|groups?|levels?|categories) )?(?:comparisons?|contrasts?|compared)(?: groups?)?",
    "outcome": r"(?:(?:primary|main|clinical|survival|study|type of) )?(?:outcomes?|end ?points?)"
    rf"(?: (?:measure|variable|{_NAMING}))?",
    "subgroup": r"(?:sub ?groups?|sub ?population|stratum|strata)(?: name| label)?",
    "model": r"(?:regression )?model (?:name|label|number|no|id)",
    "preferred": r"(?:is )?preferred(?: (?:model|estimate|row|result))?(?: y n| yes no)?",
    "sd": r"(?:sd|std? ?dev|standard deviation)(?: of)?(?: the)?(?: (?:variable|predictor|exposure|factor))?"
    r"|(?:variable|predictor|exposure|factor) sd",
    "log estimate": r"te|yi|(?:log|ln) ?(?:effect(?: size)?|es|estimate|ratio)",
    "log lower": rf"(?:{_LOGGED}|log|ln) ?(?:{_RESULTS['lower']})|(?:{_RESULTS['lower']}) {_LOGGED}",
    "log upper": rf"(?:{_LOGGED}|log|ln) ?(?:{_RESULTS['upper']})|(?:{_RESULTS['upper']}) {_LOGGED}",
    "variance": rf"vi|(?:v|var|variance)(?: of)? ?{_LOGGED}|{_LOGGED} ?var(?:iance)?|var|variance",
}
_EXPOSED = r"(?:e|exp|exposed|experimental|treat|treated|treatment|trt|intervention)(?: group)?"
_REFERENCE = r"(?:c|ctrl|controls?|unexposed|non ?exposed|reference|comparator|placebo)(?: group)?"
_LABELS |= {
    f"{side}_{count}": rf"(?:{noun})(?: in)? {group}|{group} (?:{noun})|{in_metafor}"
    for side, group, count, noun, in_metafor in (
        ("exposed", _EXPOSED, "events", "events?|deaths", "ai|tpos"),
        ("exposed", _EXPOSED, "n", "n|total", "n 1 i"),
        ("exposed", _EXPOSED, "others", "no(?:n| )?events?", "bi|tneg"),
        ("reference", _REFERENCE, "events", "events?|deaths", "ci|cpos"),
        ("reference", _REFERENCE, "n", "n|total", "n 2 i"),
        ("reference", _REFERENCE, "others", "no(?:n| )?events?", "di|cneg"),
    )
}
_MOST_WORDS = 8


def header_words(header: str) -> str:
    """`HR.025` and `LowerCI95` as words with spaces between."""
    return " ".join(re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header[:200]))))


def _first_fit(header: str, rules: dict[str, str]) -> str:
    words = header_words(header)
    if words.count(" ") >= _MOST_WORDS:
        return ""
    return next((field for field, rule in rules.items() if re.fullmatch(rule, words)), "")


@lru_cache(maxsize=4096)
def result_in(header: str) -> str:
    """The part of a result that a header's words can only mean, or ""."""
    return _first_fit(header, _RESULTS)


@lru_cache(maxsize=4096)
def hint_in(header: str) -> str:
    """What a header means if the sheet has no surer column for that, and its cells agree. Or ""."""
    return _first_fit(header, _LABELS)
