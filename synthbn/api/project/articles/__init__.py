"""Articles in a project: what was drafted from each, the review of it, and the sheet that confirmed rows go to."""
