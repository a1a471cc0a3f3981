"""Reading whole numbers with graph transformer networks."""
