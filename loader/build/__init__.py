"""Trees from vectors: the paper's rule, power, guides and DeepWalk."""
