"""Generated fields: what people put in them, what surrounds them, and their photos."""
