from typing import Annotated

from fastapi import Query, Request

from app.api.bodies import uploaded_file
from app.api.guards import ADMIN, MIB, Routes, TheService
from app.api.openapi import file_body
from app.api.paging import Id, Items
from app.names import Name
from app.store.datasets import Dataset
from model.data.census import take_census

routes = Routes("/api/v1/datasets", "training")

MAX_DATASET_BYTES = 128 * MIB


@routes.post("", ADMIN.up_to(MAX_DATASET_BYTES), status_code=201, openapi_extra=file_body())
async def upload_dataset(
    service: TheService,
    request: Request,
    name: Annotated[Name | None, Query(description="By default the file's name.")] = None,
) -> Dataset:
    """Store a set to train on: a zip of images with labels.csv, or strokes as JSON Lines."""
    sent = await uploaded_file(request)
    census = await service.large_images.run(take_census, sent.content)
    name = name or sent.reference or "unnamed"
    return await service.bulk_database.run(service.store.datasets.add, name, sent.content, census)


@routes.get("", ADMIN)
async def list_datasets(service: TheService) -> Items[Dataset]:
    return Items(items=await service.database.run(service.store.datasets.all))


@routes.get("/{id}", ADMIN)
async def get_dataset(service: TheService, id: Id) -> Dataset:
    return await service.database.run(service.store.datasets.get, id)


@routes.delete("/{id}", ADMIN, status_code=204)
async def delete_dataset(service: TheService, id: Id) -> None:
    await service.bulk_database.run(service.store.datasets.delete, id)
