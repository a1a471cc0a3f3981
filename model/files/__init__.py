"""From the bytes of users' files to pictures and tables."""
