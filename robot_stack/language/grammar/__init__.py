"""A rule-based parser of English requests; `discourse.GrammarParser` is its entry point."""
