"""What the rest of a page or a batch says about a field: its column, and the sums that it is in."""
