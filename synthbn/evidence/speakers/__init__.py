"""Which row speaks for a paper's patients, where it prints several cohorts, subgroups or models."""
