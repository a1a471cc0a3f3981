"""Painting one field out of the stored pictures that show it: its page's, and its neighbours'."""

from typing import Any

import cv2
import numpy as np
import orjson
import sqlalchemy as sa

from app.store.encodings import Encoded, decode, decode_picture, encode, encode_picture
from app.store.tables import inks, pages, pictures, predictions
from model.arrays import Corners, Floats, Pixels, corners_of
from model.detection.original import box_in_original

GREY = 128  # unlike paper, so that nobody takes the field for a blank one
EDGE = 3  # pixels of outline, for the error in a position and the blur of a stroke
LATER_AREAS = "later_areas"  # in a labelled entry's details: where a later reading found its field

log = predictions.c


def areas_of(details: dict[str, Any]) -> list[Corners]:
    """An entry's box, and its lines of writing, which may run beyond the box."""
    lines = [corners_of(line["box"]) for line in details.get("lines", ())]
    return [details["corners"], *lines] if details.get("corners") else []


def redact(connection: sa.Connection, page: str, id: str, details: str) -> None:
    """Paint over every place where an entry's field has been found."""
    field = orjson.loads(details)
    areas = np.array([*areas_of(field), *field.get(LATER_AREAS, ())], np.float32)
    if not areas.size:  # typed, or from an earlier release: its writing could be anywhere
        connection.execute(pictures.delete().where(pictures.c.id == page))
        return
    _redact_crops(connection, (log.sheet == page) & (log.id != id), areas)
    stored = sa.select(pictures.c.data, pages.c.size).join(pages).where(pages.c.id == page)
    if row := connection.execute(stored).first():
        pixels = decode_picture(row.data)
        _paint(pixels, areas * max(pixels.shape) / max(row.size))
        connection.execute(
            pictures.update().where(pictures.c.id == page), {"data": encode_picture(pixels)}
        )


def _redact_crops(connection: sa.Connection, which: sa.ColumnElement[bool], areas: Floats) -> None:
    """A field's crop has a margin, in which the fields around it show."""
    crops = sa.select(inks, log.details).join(predictions).where(which).order_by(log.id)
    for row in connection.execute(crops).all():
        corners = np.array(orjson.loads(row.details)["corners"], np.float32)
        if not _are_near(corners, areas):
            continue
        crop = decode(Encoded(row.media_type, row.data))
        in_crop = np.array(corners_of(box_in_original(*crop.shape[::-1])), np.float32)
        to_crop = cv2.getPerspectiveTransform(corners, in_crop)
        if _paint(crop, np.asarray(cv2.perspectiveTransform(areas, to_crop), np.float32)):
            connection.execute(inks.update().where(inks.c.id == row.id), encode(crop)._asdict())


def _are_near(corners: Floats, areas: Floats) -> bool:
    """Whether the gap between their bounding boxes is less than the field's shorter side."""
    gaps = np.maximum(areas.min((0, 1)) - corners.max(0), corners.min(0) - areas.max((0, 1)))
    return bool(gaps.max() < np.ptp(corners, axis=0).min())


def _paint(pixels: Pixels, areas: Floats) -> bool:
    """Returns whether any of the areas lies on the picture."""
    mask = np.zeros(pixels.shape[:2], np.uint8)
    for area in areas.round().astype(np.int32):
        cv2.fillConvexPoly(mask, area, 1)
        cv2.polylines(mask, [area], True, 1, EDGE)
    pixels[mask > 0] = GREY
    return bool(mask.any())
