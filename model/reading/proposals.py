"""Propose the fields of a sheet, so that a person has only to name them."""

from model.files.images import Picture
from model.layout.field import Field
from model.layout.grids.spaces import Proposal, find_spaces
from model.reading.reader import Reader
from model.reading.tables import refuse_too_many_cells


def propose_fields(reader: Reader, picture: Picture) -> list[Proposal]:
    """The ruled spaces of an upright sheet, blank or filled, but for those that hold print."""
    spaces = find_spaces(picture)
    refuse_too_many_cells(len(spaces))
    readings = reader.read_fields([Field(picture, space.corners) for space in spaces])
    return [space for space, reading in zip(spaces, readings, strict=True) if not reading.printed]
