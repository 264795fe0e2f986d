"""Maps from signals and images to spaces where transport is linear."""
