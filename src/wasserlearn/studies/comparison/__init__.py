"""Metrics against baselines. Start at ``study.compare``."""
