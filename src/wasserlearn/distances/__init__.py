"""Metrics, all-pairs matrices and nearest neighbours."""
