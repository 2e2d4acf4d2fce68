"""The model that `train` fits: LSTMs and votes give features, and a reranker scores them."""
