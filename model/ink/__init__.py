"""Which pixels are handwriting."""
