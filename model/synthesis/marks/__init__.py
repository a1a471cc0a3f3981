"""Generated pages of check boxes and bubbles, with the marks that people make in them."""
