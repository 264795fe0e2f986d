"""Learning curves, comparisons of metrics and their statistics."""
