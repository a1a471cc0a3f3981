"""What an API process does with a request, whatever transport brought it. No FastAPI here."""
