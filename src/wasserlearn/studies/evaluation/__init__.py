"""One classifier on one data set. Start at ``study.evaluate``."""
