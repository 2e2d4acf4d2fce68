"""Changing a stored tree without losing a decision. Each step fills a `Draft`."""
