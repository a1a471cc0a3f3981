"""Finding the writing in a picture: its ink, and the lines that the ink stands in."""
