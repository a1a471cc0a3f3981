"""Where the fields are on a page, and the lines in a field."""
