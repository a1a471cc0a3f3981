"""Templates: making one of a form's sheet, and finding that sheet in another picture."""
