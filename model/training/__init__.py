"""Training: named recipes, and the one loop that runs them."""
