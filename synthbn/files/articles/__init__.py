"""Articles, and the one reader of the regression tables that they print."""
