"""The largest files and drawings that are taken. Each is well above real use."""

MAX_BYTES = 40_000_000  # of one image file
MAX_PIXELS = 70_000_000  # of one image, and of all those being decoded at once
MAX_DOCUMENT_BYTES = 500_000_000  # of a PDF or a TIFF
MAX_PAGES = 5_000  # in one file
MAX_PDF_SECONDS = 15  # to open a PDF, and to draw each page
MAX_PDF_MEMORY = 2_000_000_000  # of the process that draws them
MAX_STROKES = 2_000
MAX_POINTS = 100_000  # over all the strokes of one drawing
