"""A paper's Cox table, or a cohort's columns, as a model file's terms."""
