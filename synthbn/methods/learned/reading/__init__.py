"""A plan, and a cohort's columns as variables to learn from."""
