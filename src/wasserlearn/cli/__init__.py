"""The wasserlearn command: arguments in, files out."""
