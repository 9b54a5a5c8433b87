"""A Cox model fitted on a cohort."""
