"""The network simplex for exact transport between weighted points. ``solve`` drives the rest."""
