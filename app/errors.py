"""The service's additions to the family of errors in `model.errors`."""

import math

from model.errors import InkdigitError


class BadSettings(InkdigitError):
    code = "bad_settings"


class Unauthorised(InkdigitError):
    code = "key_required"


class Forbidden(InkdigitError):
    code = "forbidden"


class RateLimited(InkdigitError):
    code = "rate_limited"

    def __init__(self, limit: int, seconds: float) -> None:
        wait = max(math.ceil(seconds), 1)
        super().__init__(f"This key may make {limit:,} requests a minute. Try again in {wait} s.")
        self.headers = {"Retry-After": str(wait)}


class NotFound(InkdigitError):
    code = "not_found"


class Conflict(InkdigitError):
    """The request is well formed, but the present state of things rules it out."""

    code = "conflict"


class Unavailable(InkdigitError):
    """A passing condition: the same request is worth sending again."""

    code = "database_unavailable"


class Overloaded(Unavailable):
    code = "overloaded"

    def __init__(self, backlog: str) -> None:
        super().__init__(f"The service has too many {backlog}. Try again in a moment.")


class Stale(Conflict):
    """What the caller last saw has been changed since."""

    code = "label_changed"
