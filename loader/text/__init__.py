"""Language, words, WordNet, and the encoder with its cache."""
