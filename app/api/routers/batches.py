"""What can be done to a batch, or to one of its pages, after it has been read."""

from typing import Annotated

from fastapi import Path
from pydantic import Field

from app.api.guards import CLIENT, Routes, TheCaller, TheService
from app.api.paging import Items
from app.api.submissions import OptionsBody
from app.names import Name
from app.serving.spot_checks import draw_sample

routes = Routes("/api/v1", "documents")

BatchName = Annotated[Name, Path()]


class SpotCheckRequest(OptionsBody, extra="forbid"):
    size: int = Field(50, ge=1, le=1000, description="How many fields to draw; by default 50.")


@routes.post("/batches/{name:path}/spot-check", CLIENT)
async def start_spot_check(
    service: TheService, caller: TheCaller, name: BatchName, body: SpotCheckRequest
) -> Items[str]:
    """Draw a random sample of the fields that have no doubt and no label, in place of any other.

    Label each of these entries. The download's summary then has the result, as `spot_check`.
    """
    ids = await service.bulk_database.run(
        draw_sample, service.store, name, caller.read_scope, body.size
    )
    return Items(items=ids)
