"""A flat list becomes a few levels of named categories."""
