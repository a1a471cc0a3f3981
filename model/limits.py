"""What one request may ask of the reader. Below these, time grows linearly with the ink."""

MAX_CHARACTERS = 500  # in one field, over all its lines
MAX_REGIONS = 200
MAX_REGION_COVER = 4  # the regions' areas together, in pages
MAX_CELLS = 5_000  # in all the tables of a page
MAX_RULED_AREAS = 1_000  # boxes and tables on a page
MAX_CHOICES = 10_000
MAX_CHOICE_LENGTH = 64

FIELD_SIDE = 1600  # a larger picture of one field is reduced to about this many pixels
PAGE_SIDE = 2400  # and a larger page to this many
