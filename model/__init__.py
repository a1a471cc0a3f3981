"""The mathematics of inkdigit. Nothing here knows of HTTP serving, SQL or settings."""
