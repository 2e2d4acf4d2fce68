"""Proposing parents for newcomers, and finding duplicates and misplaced nodes."""
