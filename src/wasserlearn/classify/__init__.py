"""Classifiers, and the wrapper that lets them answer "unknown"."""
