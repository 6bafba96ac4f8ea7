"""A rule-based parser of English requests."""
