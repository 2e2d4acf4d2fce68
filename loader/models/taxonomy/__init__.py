"""Placing newcomers in a taxonomy, with a ranker learnt from its own edges."""
