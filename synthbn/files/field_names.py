"""The fields of a sheet, as a reviewer would call them."""

FIELDS = {
    "The study": {
        "study": "Study",
        "year": "Year",
        "n": "Number of patients",
        "events": "Number of events",
        "cohort": "Cohort",
    },
    "What was compared": {
        "variable": "Factor",
        "comparison": "Comparison",
        "outcome": "Outcome",
        "subgroup": "Subgroup",
        "sd": "SD of the factor",
    },
    "The ratio": {
        "estimate": "Ratio",
        "measure": "Kind of ratio",
        "HR": "Hazard ratio",
        "OR": "Odds ratio",
        "RR": "Risk ratio",
        "logHR": "Log hazard ratio",
        "logOR": "Log odds ratio",
        "logRR": "Log risk ratio",
        "coefficient": "Log ratio",
    },
    "How sure it is": {
        "interval": "Confidence interval",
        "lower": "Lower limit",
        "upper": "Upper limit",
        "se": "Standard error",
        "p": "p value",
        "significant": "Significant or not",
        "direction": "Direction",
    },
    "The analysis": {
        "adjusted": "Adjusted or not",
        "adjusted_for": "Adjusted for",
        "model": "Name of the regression",
        "preferred": "Preferred row",
        "check": "To be checked",
    },
    "A 2x2 table": {
        "exposed_events": "Events, exposed",
        "exposed_n": "Patients, exposed",
        "reference_events": "Events, reference",
        "reference_n": "Patients, reference",
    },
    "Means by outcome": {
        "event_mean": "Mean, with the event",
        "event_sd": "SD, with the event",
        "no_event_mean": "Mean, without it",
        "no_event_sd": "SD, without it",
    },
}
"""The keys of [columns] that can be chosen, in groups, with their names in words."""
FIELD_NAMES = {field: name for group in FIELDS.values() for field, name in group.items()}
