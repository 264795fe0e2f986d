"""Embeddings and clustering on top of any metric."""
