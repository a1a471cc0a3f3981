"""From the ruling on a page to grids of cells."""
