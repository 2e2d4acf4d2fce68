"""Training pairs: as a graph, split for scoring, and cut from WordNet."""
