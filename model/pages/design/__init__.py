"""Forms that inkdigit lays out and prints: from a list of fields to a PDF and its template."""
