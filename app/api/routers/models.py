from typing import Annotated, Any

from fastapi import Path, Request, Response
from pydantic import BaseModel, Field

from app.api.bodies import uploaded_file
from app.api.guards import ADMIN, CLIENT, MIB, Routes, TheService
from app.api.openapi import file_body, file_reply
from app.api.paging import Items, attachment
from app.names import MODEL_NAME
from app.serving.engines import try_weights
from app.store.models import Model, Version
from model.nets.weights import Weights

routes = Routes("/api/v1", "models")

MAX_WEIGHTS_BYTES = 64 * MIB

ModelName = Annotated[str, Path(pattern=f"^{MODEL_NAME}$", examples=["lenet5"])]
Number = Annotated[int, Path(ge=1, lt=10**9, examples=[1])]


class Promotion(BaseModel, extra="forbid"):
    version: int = Field(ge=1, lt=10**9, examples=[1])
    force: bool = Field(False, description="Promote it even though fine-tuning made it worse.")


class ModelChoice(BaseModel, extra="forbid"):
    name: str = Field(pattern=f"^{MODEL_NAME}$", examples=["lenet5"])


class EvaluatedVersion(Version):
    evaluation: dict[str, Any] | None
    """The confusion matrix, the rejection curve and pictures of mistakes."""


@routes.get("/models", CLIENT)
async def list_models(service: TheService) -> Items[Model]:
    return Items(items=await service.database.run(service.store.models.all))


@routes.get("/models/{name}", CLIENT)
async def get_model(service: TheService, name: ModelName) -> Model:
    return await service.database.run(service.store.models.get, name)


@routes.post("/models/{name}/promote", ADMIN)
async def promote(service: TheService, name: ModelName, body: Promotion) -> Version:
    """Make a version live in every API process. To roll back, promote the old one."""
    return await service.promote(name, body.version, force=body.force)


@routes.post(
    "/models/{name}/versions",
    ADMIN.up_to(MAX_WEIGHTS_BYTES),
    status_code=201,
    openapi_extra=file_body(),
)
async def upload_version(service: TheService, name: ModelName, request: Request) -> Version:
    """Try a weights file, such as one from another installation, and register it."""
    blob = (await uploaded_file(request)).content
    await service.compiler.run(lambda: try_weights(Weights.from_bytes(blob)))
    return await service.bulk_database.run(service.store.models.register, name, blob, "uploaded")


@routes.get("/models/{name}/versions/{version}", ADMIN)
async def get_version(service: TheService, name: ModelName, version: Number) -> EvaluatedVersion:
    found = await service.database.run(service.store.models.find, name, version)
    weights = await service.bulk_database.run(service.store.models.weights, found)
    evaluation = weights.card.model_dump(mode="json", include={"evaluation"})
    return EvaluatedVersion(**vars(found), **evaluation)


@routes.get("/models/{name}/versions/{version}/weights", ADMIN, **file_reply())
async def download_weights(service: TheService, name: ModelName, version: Number) -> Response:
    """The safetensors file."""
    found = await service.database.run(service.store.models.find, name, version)
    blob = await service.bulk_database.run(service.store.models.file, found)
    headers = attachment(f"{name}-{version}.safetensors")
    return Response(blob, headers=headers, media_type="application/octet-stream")


@routes.put("/default-model", ADMIN, status_code=204)
async def choose_default_model(service: TheService, body: ModelChoice) -> None:
    """Its live version answers each `predict` that names no model, in every API process."""
    await service.choose_default(body.name)


@routes.delete("/default-model", ADMIN, status_code=204)
async def reset_default_model(service: TheService) -> None:
    """Go back to INKDIGIT_DEFAULT_MODEL."""
    await service.choose_default(None)
