"""The networks, their shapes and their weights files."""
