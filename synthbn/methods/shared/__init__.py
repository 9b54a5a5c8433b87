"""What several methods use: the factors' tables, a baseline, and an equation's image as tables."""
