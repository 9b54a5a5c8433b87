"""A table that was copied from a PDF, which puts only spaces between its columns."""

import re

from synthbn.model.problems import Log, Place

_DECIMAL = r"\d+[.,·]\d+"
_HEADER = re.compile(
    r"(?P<label>variables?|(?:risk |prognostic )?factors?|predictors?|covariates?|characteristics?) +"
    r"(?P<ratio>(?:adjusted )?(?:a?HR|hazard ratio) \(95 ?% ?CI\))(?P<p> +p(?:[ -]value)?)?",
    re.IGNORECASE,
)
_RATIO = rf"{_DECIMAL} ?[(\[]{_DECIMAL}(?: ?[-–—,;] ?| to ){_DECIMAL}[)\]]"
_REFERENCE = r"(?:1(?:[.,]0+)? )?\(?ref(?:erence|erent)?\.?\)?|1[.,]0+"
_ROW = re.compile(rf"(?P<label>.*?\S) +(?P<ratio>{_RATIO}|{_REFERENCE})(?P<p> +(?:[<>] ?)?0?[.,·]\d+)?", re.IGNORECASE)


def in_columns(text: str, name: str) -> str:
    """With tabs between a label and its ratio, where the header leaves no doubt. Any other text is as it was."""
    first, *lines = text.strip().splitlines() or [""]
    if "\t" in text or not (header := _HEADER.fullmatch(first.strip())):
        return text
    log, rows = Log(), [f"{header['label']}\t{header['ratio']}"]
    for number, line in enumerate(lines, 2):
        row = _ROW.fullmatch(line.rstrip())
        label = row["label"] if row else line.rstrip()
        if re.search(_RATIO if row else _DECIMAL, label):
            message = f'It is not clear where the name ends in "{line.strip()}".'
            log.error("odd-row", message, Place(name, row=number), "write it as in Diabetes 1.40 (1.10-1.80).")
        rows.append(f"{label}\t{row['ratio'] if row else ''}")
    log.stop_on_errors()
    return "\n".join(rows)
