"""The types that every feature shares: terms, the tree, decisions, rankings and options."""
