"""Readers, foreground cleaning, documents, measures and synthetic sets."""
