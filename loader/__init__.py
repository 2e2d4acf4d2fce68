"""What puts things in the graph: readers, the tree, ground truth and hypernym models."""
