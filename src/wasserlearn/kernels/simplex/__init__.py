"""The network simplex for exact transport between weighted points. Start reading at ``solve``."""
