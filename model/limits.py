"""What one request may ask. Each limit is well above real use."""

MAX_BYTES = 40_000_000  # of one image file
MAX_PIXELS = 70_000_000  # of one image, and of all those being decoded at once
MAX_DOCUMENT_BYTES = 500_000_000  # of a PDF or a TIFF
MAX_PAGES = 5_000  # in one file
MAX_PAGES_PER_SHEET = 20
MAX_PDF_SECONDS = 15  # to open a PDF, and to draw each page
MAX_PDF_MEMORY = 2_000_000_000  # of the process that draws them
MAX_STROKES = 2_000
MAX_POINTS = 100_000  # over all the strokes of one drawing

# Below these, the reader's time grows linearly with the ink.
MAX_CHARACTERS = 500  # in one field, over all its lines
MAX_REGIONS = 200
MAX_REGION_COVER = 4  # the regions' areas together, in pages
MAX_CELLS = 5_000  # in all the tables of a page
MAX_RULED_AREAS = 1_000  # boxes and tables on a page
MAX_BUBBLES = 300  # in one field
MAX_CHOICES = 10_000
MAX_CHOICE_LENGTH = 64

FIELD_SIDE = 1600  # a larger picture of one field is reduced to about this many pixels
PAGE_SIDE = 2400  # and a larger page to this many
