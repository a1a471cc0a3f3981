"""A package, so that its files can share a browser."""
