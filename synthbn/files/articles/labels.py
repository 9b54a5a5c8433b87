"""What a row's label says in a paper's table: `Age (per 10 years)`, `ln age`, `Male vs Female`, `Never (ref)`."""

import re
from dataclasses import dataclass

from synthbn.files.cells import CellError, as_number, shown
from synthbn.model.levels import rank_of
from synthbn.model.ranges import parse_ranges
from synthbn.model.text import fold
from synthbn.model.units import is_unit

BY_HAND = "leave this row out, and type its term into the draft."
_MARKS = re.compile(r"[†‡§¶ᵃᵇᶜᵈᵉᶠ]+|\*+(?=\s*(?:$|[(,]))|(?<!m)[⁰¹³⁴-⁹]+")
_POWER = re.compile(r"10([⁻⁰¹²³⁴-⁹]+)")
_VERSUS = re.compile(r"(.*?)[ ,]*(\()?\b(?:vs|versus|compared (?:with|to)|(?-i:v)(?=\.? ))\b\.? ?(.+)", re.IGNORECASE)
_NAMED_REFERENCE = re.compile(
    r"(?i)(.+?)[ ,]*[(\[](?:ref(?:erence|erent)?\b\.?(?: group| category)? ?[:=]?|vs\.?) ?([^)\]]*)[)\]]"
)
_PER = re.compile(r"(?i)(.*?)[ ,:;(\[]*\b(?:(?:for )?per(?![- ]protocol)|for (?:each|every))\b ?(.*?)[)\]]?")
_CONTINUOUS = re.compile(r"(.*?)[ ,(]*\bcontinuous\)?", re.IGNORECASE)
_STEP = re.compile(r"(?:each |every )?(\d+(?:[.,]\d+)?)?[- ]?(.*)")
_STEP_WORDS = re.compile(r"\b(increases?|increments?|higher|older|rise|additional|one|units?|points?|of|in)\b", re.I)
_FALL = re.compile(r"\b(decreases?|decrements?|lower|younger|fall|decline|reduction)\b", re.IGNORECASE)
_ODD_STEP = re.compile(r"\b(s\.?d|standard|iqr|doubling|\w*fold|log\w*|ln|\w+ile|two|three|five|ten|half)\b")
_LOGGED = re.compile(r"(?:ln|log ?e|logₑ|natural log(?:arithm)?(?: of)?)(?: ?\((.+?)\)| (.+?))( ?\([^()]*\))?", re.I)
_UNIT_AFTER = re.compile(r"(.+?) ?(?:[(\[](?:in )?([^()\[\]]+)[)\]]|, ?(?:in )?(\S+))")
_MEASUREMENT = re.compile(
    r"age( at \w+)?|bmi|body mass index|weight|height|(tumou?r )?size|heart rate|[sd]bp|e?gfr|hba1c|[hl]dl|bilirubin"
    r"|albumin|creatinine|ha?emoglobin|((total|hdl|ldl) )?cholesterol|(systolic|diastolic)( blood)? (pressure|bp)"
)
_CHANGE = r"(?:increase|increment|decrease|decrement)s?"
_SIZE = r"\d[\d.,]*(?:[- ]?[^\W\d][^%(),]*?)?"
_AS_PER = (
    r"(?P<name>.*?)(?:^|[,:;] | ?[(\[])(?:each|every|for(?: an?)?) "
    r"(?P<step>(?:\d|one |additional |unit|year).*?)[)\]]?",
    rf"(?P<name>.*?)(?:^|[,:;] | ?[(\[])(?P<step>(?:{_SIZE}|one[- ]\w+|unit) {_CHANGE}|{_CHANGE} of {_SIZE})[)\]]?",
    rf"(?:each |every )?(?P<step>{_SIZE} {_CHANGE}) (?:in|of) (?P<name>.+)",
    r"(?P<name>.*(?:[^\W\d]|\))) ?/ ?(?P<step>(?:5|10+)(?: [^\W\d][^()]*)?)",
)
_NUMBER_HINT = re.compile(
    r"\b(scores?|scale|index|counts?|number|no\. of|n of|levels?|concentration|ratio|rate|fraction|percent\w*|size|age"
    r"|volume|diameter|thickness|length|duration|distance|dose|time|pressure|circumference|nodes|points?|units?|each"
    r"|every|increases?|increments?|decreases?|decline|years?|months?|weeks?|days?|grade|stage|class|performance status"
    r"|karnofsky|kps|ecog|nyha|charlson|gleason|apache|sofa|meld|nihss|mmse|gcs|lvef|fev1|fvc|dlco|bmi|[sd]bp|e?gfr"
    r"|(pro)?bnp|(hs)?crp|ldh|psa|cea|afp|alt|ast|alp|ggt|inr|esr|wbc|nlr|bun|cd4|ki-?67|ca[- ]?(125|19-9)|hb|hba1c"
    r"|[hl]dl|troponin|ferritin|glucose|sodium|potassium|calcium|urea|uric acid|lactate|platelets?|d-dimer|fibrinogen"
    r"|triglycerides?|cholesterol|albumin|bilirubin|creatinine|ha?emoglobin|ha?ematocrit|\w+(cyte|phil)s?)\b"
    r"|[%#]|/ ?(\d|[mdμu]?l\b|mm|min)|[(,] ?\+?\d"
)
_PAIR = re.compile(r"(.+?)(?:[,:] | ?[(\[])([<>≤≥]? ?[\w.+-]+) ?(?:/| or |: ) ?([<>≤≥]? ?[\w.+-]+(?: years)?)[)\]]?")
_PAIRS = ("m f", "man woman", "y n", "0 1", "1 2", "+ -", "pos neg", "high low", "left right", "ever never")
_GRADE = re.compile(r"(?:[tnmg]?\d[a-c]?|(?:i{1,3}|iv)[a-c]?|v)(?:[-/](?:\d|i{1,3}|iv|v))?")
_DEGREE = re.compile(r"^(current|former|ex|past|mild|moderate|severe|low|high|intermediate)[- ]")
_OPPOSITES = {"male": "Female", "female": "Male", "men": "Women", "women": "Men", "yes": "No", "no": "Yes"}
_OPPOSITES |= {"present": "Absent", "absent": "Present", "positive": "Negative", "negative": "Positive"}
_STATE = re.compile(
    r"unknown|missing|others?|(ab)?normal|(never|former|current|ex|ever|non)([- ]?(smok|drink)\w+)?|past|well|poor(ly)?"
    r"|(non-?)?(white|black|asian|hispanic|caucasian)|african[- ]american"
    r"|(fe)?males|(\w+ )?(quartile|tertile|quintile)( \w+)?|(stage|grade|class|group) \S+|(low|medium|high)[- ]risk"
    r"|(more|less) than (once|twice) .*"
)
_CODE = re.compile(r"(?:(\d) ?= ?([^=,;:/]+?)|([^=,;:/]+?) ?= ?(\d)) ?(?:[,;:/] ?|$)")
_SIGNS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


@dataclass(frozen=True)
class Measurement:
    """A term in a number. `step` is negative where the effect is that of a fall."""

    name: str
    unit: str = ""
    step: float = 1.0
    is_logged: bool = False

    @property
    def term(self) -> str:
        name = f"ln({self.name})" if self.is_logged else self.name
        return name if abs(self.step) == 1 else f"{name} per {f'{abs(self.step):.9f}'.rstrip('0').rstrip('.')}"


def tidy(label: str) -> str:
    """Without footnote marks. A superscript 2 stays, as it may be a square."""
    label = _POWER.sub(lambda power: f"10^{fold(power[1])}", label)
    label = re.sub(r"([<>]) =", r"\1=", label)
    return " ".join(_MARKS.sub("", label).replace("−", "-").split()).rstrip(":, ")


def split_reference(label: str) -> tuple[str, str | None]:
    """`Stage (ref: I)` is Stage and I; `Never (ref)` is Never and ""; other labels have None."""
    marked = _NAMED_REFERENCE.fullmatch(label) or re.fullmatch(r"(.+?) ?\((.+?) (?:as|is|=) ref(?:erence)?\)", label)
    marked = marked or re.fullmatch(r"([^,]+), (?:versus|vs\.?|compared (?:with|to)|ref(?:erence)?:) (.+)", label)
    return (marked[1], marked[2].strip()) if marked else (label, None)


def versus(label: str) -> tuple[str, str, str] | None:
    """The variable ("" if it is not named), the state and the reference of a label such as `Sex (male vs female)`."""
    if yes_no := re.fullmatch(r"(.+?)[ ,]*\(?\b(yes) ?/ ?(no)\)?", label, re.IGNORECASE):
        return yes_no[1], "Yes", "No"
    if (coded := re.fullmatch(r"(.+?) ?\(([^()]*=[^()]*)\)", label)) and coded[2].count("=") == 2:
        states = {code[1] or code[4]: code[2] or code[3] for code in _CODE.finditer(coded[2])}
        if set(states) == {"0", "1"}:  # as in `Sex (0 = female, 1 = male)`
            return coded[1], states["1"], states["0"]
    if not (sides := _VERSUS.fullmatch(label)) or not sides[1]:
        return None
    left, reference = sides[1], sides[3]
    if sides[2] or left.count("(") > left.count(")"):
        reference = reference.removesuffix(")")
    if named := re.fullmatch(r"(.+?) ?(?:\((?=[^)]*$)|: |, ) ?(.+)", left):
        return named[1], named[2], reference
    name, state = split_level(left)
    prefix, end = split_level(reference)
    return name, state, end if fold(prefix) == fold(name) else reference


def split_level(label: str) -> tuple[str, str]:
    """`Stage III` is Stage and III, and `Age >= 65` is Age and >= 65. A label with no such end has the name ""."""
    starts = [0, *(gap.end() for gap in re.finditer(r" |(?<=[^\W\d])(?=[<>≤≥])", label))]
    start = next((start for start in starts if is_level(label[start:])), 0)
    return label[:start].strip(), label[start:]


def is_level(text: str) -> bool:
    return bool(parse_ranges(text) or _GRADE.fullmatch(fold(text)))


def opposite(state: str) -> str | None:
    """The only other state that there can be."""
    if cut_off := re.fullmatch(r"([<>]=?) ?([\d.].*)", fold(state)):
        return _SIGNS[cut_off[1]] + cut_off[2] if len(parse_ranges(state)) == 1 else None
    return _OPPOSITES.get(fold(state))


def stem(label: str) -> str:
    """What `BNP < 50` and `BNP > 180` have in common, or `Former smoker` and `Current smoker`."""
    return fold(split_level(label)[0] or _DEGREE.sub("", re.split(r" ?[:,(]| - ", fold(label))[0]))


def with_per(label: str) -> str:
    """`Age, 10-year increase`, `Age, each 10 years` and `Age/10` as `Age per 10 ...`; other labels as they are."""
    for pattern in () if _PER.fullmatch(label) else _AS_PER:
        if parts := re.fullmatch(pattern, label, re.IGNORECASE):
            return f"{parts['name']} per {parts['step']}".strip()
    return label


def unordered_pair(label: str) -> tuple[str, str, str] | None:
    """The variable and states of `Sex (male/female)`. Papers put the reference on either side."""
    if not (parts := _PAIR.fullmatch(label)):
        return None
    first, second = fold(parts[2]), fold(parts[3])
    is_pair = are_opposites(first, second) or any({first, second} == set(pair.split()) for pair in _PAIRS)
    is_pair = is_pair or (bool(re.search("[<>]", first + second)) and is_level(first) and is_level(second))
    return (parts[1], parts[2], parts[3]) if is_pair else None


def is_condition(label: str) -> bool:
    """Whether the label itself shows that a patient either has it or not: `BNP > 180`, `class III`, `Male`."""
    words = fold(label)
    cut_off = re.search(r"[<>]=? ?\d|\b(over|under|above|below) \d", words)
    state = re.search(r"^(history|presence) of |\b(yes|present|male|female)\)?$", words)
    name, level = split_level(label)
    is_graded = re.search(r"\b(stage|grade|class|type)$", fold(name)) and is_level(level)
    return bool(cut_off or state or is_graded)


def hints_at_number(label: str) -> bool:
    return bool(_NUMBER_HINT.search(fold(label)))


def measurement(label: str) -> Measurement | None:
    """The term of a label that says it is about a number. Its name is "" in a bare `per 10 years`."""
    per = _PER.fullmatch(with_per(label))
    if logged := _LOGGED.fullmatch(label):
        argument = logged[1] or logged[2]
        if per or re.match(r"[^(,]*[+/^²]", argument):
            raise CellError(f"{shown(label)} is more than a plain logarithm.", BY_HAND)
        name, unit = split_unit(argument + (logged[3] or ""))
        return Measurement(name, unit, is_logged=True)
    if re.search(r"\b(log(2|10)?|ln)\b", fold(label)):
        fix = 'write "ln age" if it is the natural one. For base 2 or 10, divide the coefficient by ln 2 or ln 10.'
        raise CellError(f"{shown(label)} does not say plainly which logarithm it is.", fix)
    if per and not re.search(r"[<>≤≥]", label):
        return _per(label, per[1], per[2])
    if continuous := _CONTINUOUS.fullmatch(label):
        return Measurement(*split_unit(continuous[1]))
    name, unit = split_unit(label)
    return Measurement(name, unit) if unit and not split_level(name)[0] else None


def is_usually_measured(name: str) -> bool:
    return bool(_MEASUREMENT.fullmatch(fold(name)))


def split_unit(label: str) -> tuple[str, str]:
    parts = _UNIT_AFTER.fullmatch(label)
    unit = parts[2] or parts[3] if parts else ""
    is_measure = is_unit(unit) or re.fullmatch(
        r"\w*(g|mol|u|l|beats)/.+|[×x]? ?10\^\d+/\S+|bpm|[cm]m/s|min(utes)?|h", fold(unit)
    )
    return (parts[1], unit) if parts and is_measure else (label, "")


def _per(label: str, name: str, step: str) -> Measurement:
    parts = _STEP.fullmatch(step)
    assert parts
    size = as_number(parts[1]) if parts[1] else 1.0
    if _ODD_STEP.search(fold(step)) or not size or re.match(r"[\d^×]|x ?10", parts[2]):
        fix = 'write the step in the variable\'s own unit, as in "per 12.5 years".'
        raise CellError(f"{shown(label)} does not give its step as a plain number of units.", fix)
    name, own = split_unit(_closed(name))
    words = " ".join(_FALL.sub("", _STEP_WORDS.sub("", parts[2])).split()).strip("- ")
    if digits := re.fullmatch(r"(\d+(?:\.\d+)?)[- ]?(.*)", words):  # "per increase of 10 mmHg"
        size, words = float(digits[1]) or size, digits[2]
    if fold(words) in ("decade", "decades"):
        size, words = size * 10, "years"
    if not is_unit(words) and re.search(r"(?<![a-z])\d", fold(words)) and "/" not in words:
        raise CellError(f"The step of {shown(label)} is not clear.", 'write it as in "per 10 mmHg".')
    unit = words if is_unit(words) or "/" in words else own
    return Measurement(name, "years" if fold(unit) == "year" else unit, -size if _FALL.search(step) else size)


def shared_words(levels: list[str]) -> str:
    """The `smoker` of `Never smoker` and `Current smoker`."""
    first, *others = (re.findall(r"[^\W\d]{2,}", level) for level in levels)
    return " ".join(word for word in first if others and all(fold(word) in map(fold, each) for each in others))


def is_sex(level: str) -> bool:
    return fold(level) in ("male", "female", "males", "females", "men", "women")


def is_state(label: str) -> bool:
    """Whether a label can only be a level of something else: `>= 65`, `Yes`, `Moderate`, `Q2`."""
    words = re.sub(r" ?[(\[].*|(?<=\d)[:,] .*", "", fold(label)) or fold(label)
    is_named = opposite(words) or rank_of(words) is not None or _STATE.fullmatch(words)
    return bool(is_named or is_level(words) or re.match(r"[<>]=? ?\d|\d[\d.]* ?(-|to) ?<?\d", words))


def measures_number(label: str) -> bool:
    """Whether a label is the name of a measurement, such as `Lactate`, with no level."""
    return (
        hints_at_number(label) and not is_state(label) and not split_level(label)[0] and not _DEGREE.match(fold(label))
    )


def split_step(label: str) -> tuple[str, str]:
    """`Age (per 10 years)` is Age and `per 10 years`. A label with no step has ""."""
    if (per := _PER.fullmatch(with_per(label))) and not re.search(r"[<>≤≥]", label):
        return _closed(per[1]), f"per {_closed(per[2]).removeprefix('per ')}"
    continuous = _CONTINUOUS.fullmatch(label)
    return (continuous[1], "continuous") if continuous else (label, "")


def _closed(text: str) -> str:
    """With the bracket that was cut off its end."""
    return f"{text})" if text.count("(") > text.count(")") else text


def is_intercept(label: str) -> bool:
    return bool(re.fullmatch(r"\(?(constant|intercept|_cons)( term)?\)?", fold(label)))


def are_opposites(first: str, second: str) -> bool:
    return bool(second) and fold(opposite(first) or "") == fold(second)


def is_bare_step(label: str) -> bool:
    name, step = split_step(label)
    return bool(step) and not name


def split_state(label: str) -> tuple[str, str]:
    """`Age ≥65` is Age and ≥65, and `Sex (male)` is Sex and male. A label that names no level has ""."""
    parts = re.fullmatch(r"([^<>≤≥]+?) ?(?:\(([^()]+)\)|[:,] (.+))", label)
    state = parts[2] or parts[3] if parts else ""
    is_amount = any(each.is_point for each in parse_ranges(state)) or is_unit(state)
    if parts and len(state) > 1 and is_state(state) and not is_amount:
        return parts[1], state
    name, level = split_level(label)
    return (name.rstrip(",:"), level) if name and is_condition(label) and not re.search("[<>≤≥]", name) else (label, "")
