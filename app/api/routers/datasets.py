from typing import Annotated

from fastapi import Query, Request

from app.api.access import Role
from app.api.bodies import uploaded_file
from app.api.guards import MIB, TheService, allow, guarded_router
from app.api.openapi import file_body
from app.api.paging import Id, Items
from app.names import Name
from app.store.datasets import Dataset
from model.data.census import take_census

router = guarded_router("/api/v1/datasets", "training")

MAX_DATASET_BYTES = 128 * MIB


@router.post("", status_code=201, openapi_extra=file_body())
@allow(Role.ADMIN, max_bytes=MAX_DATASET_BYTES)
async def upload_dataset(
    service: TheService,
    request: Request,
    name: Annotated[Name | None, Query(description="By default the file's name.")] = None,
) -> Dataset:
    """Store a set to train on: a zip of images with labels.csv, or strokes as JSON Lines."""
    filename, data = await uploaded_file(request)
    census = await service.large_images.run(take_census, data)
    add = service.store.datasets.add
    return await service.bulk_database.run(add, name or filename or "unnamed", data, census)


@router.get("")
@allow(Role.ADMIN)
async def list_datasets(service: TheService) -> Items[Dataset]:
    return Items(items=await service.database.run(service.store.datasets.all))


@router.get("/{id}")
@allow(Role.ADMIN)
async def get_dataset(service: TheService, id: Id) -> Dataset:
    return await service.database.run(service.store.datasets.get, id)


@router.delete("/{id}", status_code=204)
@allow(Role.ADMIN)
async def delete_dataset(service: TheService, id: Id) -> None:
    await service.bulk_database.run(service.store.datasets.delete, id)
