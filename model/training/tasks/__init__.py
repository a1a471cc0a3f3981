"""What the loop can train: each task brings its data, its loss and its measure of error."""
