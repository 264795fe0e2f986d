"""What every layer needs: input checks, the block runner and whole-file writes."""
