"""Ids: 14 hex digits of microseconds, 14 random ones, and 4 that count within a request.

They sort by time, so the primary key also serves paging, date filters and retention; and the
entries of one request stay side by side whatever other processes write meanwhile.
"""

import random
import time
from datetime import datetime

ID_PATTERN = "^[0-9a-f]{32}$"


def new_ids(count: int) -> list[str]:
    stem = f"{time.time_ns() // 1000:014x}{random.getrandbits(56):014x}"
    return [f"{stem}{index:04x}" for index in range(count)]


def new_id() -> str:
    return new_ids(1)[0]


def first_id_at(moment: datetime) -> str:
    """A bound below every id made at or after `moment`, and above every earlier one."""
    microseconds = min(max(round(moment.timestamp() * 1e6), 0), 16**14 - 1)
    return f"{microseconds:014x}"


def place_of(id: str) -> int:
    """Among the ids of its request."""
    return int(id[-4:], 16)


def ids_beside(id: str) -> tuple[str, str]:
    """The first and the last that the same request could have made."""
    return f"{id[:-4]}0000", f"{id[:-4]}ffff"
