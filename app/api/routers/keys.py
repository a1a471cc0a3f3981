from app.api.guards import ADMIN, Routes, TheService
from app.api.paging import Id, Items
from app.store.keys import IssuedKey, Key, NewKey

routes = Routes("/api/v1/keys", "keys")


@routes.post("", ADMIN, status_code=201)
async def add_key(service: TheService, body: NewKey) -> IssuedKey:
    """Make a key. Its `secret` is in this reply alone."""
    key = await service.database.run(service.store.keys.add, body)
    await service.follow_keys()
    return key


@routes.get("", ADMIN)
async def list_keys(service: TheService) -> Items[Key]:
    """Newest first, with the expired and the revoked. Those of the environment are not listed."""
    return Items(items=await service.database.run(service.store.keys.all))


@routes.delete("/{id}", ADMIN, status_code=204)
async def revoke_key(service: TheService, id: Id) -> None:
    """Every API process refuses it within a second. Its entries stay."""
    await service.database.run(service.store.keys.revoke, id)
    await service.follow_keys()
