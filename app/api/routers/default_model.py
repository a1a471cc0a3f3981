from pydantic import BaseModel, Field

from app.api.access import Role
from app.api.guards import TheService, allow, guarded_router
from app.store.models import NAME

router = guarded_router("/api/v1/default-model", "models")


class ModelChoice(BaseModel, extra="forbid"):
    name: str = Field(pattern=f"^{NAME}$", examples=["lenet5"])


@router.put("", status_code=204)
@allow(Role.ADMIN)
async def choose_default_model(service: TheService, body: ModelChoice) -> None:
    """Its live version answers each `predict` that names no model, in every API process."""
    await service.choose_default(body.name)


@router.delete("", status_code=204)
@allow(Role.ADMIN)
async def reset_default_model(service: TheService) -> None:
    """Go back to INKDIGIT_DEFAULT_MODEL."""
    await service.choose_default(None)
