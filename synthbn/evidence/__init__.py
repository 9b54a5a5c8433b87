"""From findings to weights, pooled effects and drafts."""
