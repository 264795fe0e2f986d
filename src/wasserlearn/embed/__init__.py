"""Maps: coordinates for samples from their distances, and clusters of those coordinates."""
