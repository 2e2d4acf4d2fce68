"""The tree itself: power, placement, shape and ancestors."""
