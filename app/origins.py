"""Origins, which must be written just as browsers send them or they never match."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

_HOST = r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])"
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def checked_origin(text: str) -> str:
    match = re.match(rf"([a-z][a-z0-9+.-]*)://({_HOST})(:[0-9]{{1,5}})?(?=/|$)", text.lower())
    if not match:
        raise ValueError(f"{text!r} is no origin. Write one as https://forms.example")
    scheme, host, port = match.groups("")
    as_sent = f"{scheme}://{host}{'' if port == _DEFAULT_PORTS.get(scheme) else port}"
    if text != as_sent:
        raise ValueError(f"browsers would send {text!r} as {as_sent}, so write that")
    return text


Origin = Annotated[
    str, Field(max_length=255, examples=["https://forms.example"]), AfterValidator(checked_origin)
]
