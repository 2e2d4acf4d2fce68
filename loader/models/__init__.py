"""Models that learn hypernyms from pairs."""
