from app.api.access import Role
from app.api.guards import TheService, allow, guarded_router
from app.api.paging import Id, Items
from app.store.keys import IssuedKey, Key, NewKey

router = guarded_router("/api/v1/keys", "keys")


@router.post("", status_code=201)
@allow(Role.ADMIN)
async def add_key(service: TheService, body: NewKey) -> IssuedKey:
    """Make a key. Its `secret` is in this reply alone."""
    key = await service.database.run(service.store.keys.add, body)
    await service.follow_keys()
    return key


@router.get("")
@allow(Role.ADMIN)
async def list_keys(service: TheService) -> Items[Key]:
    """Newest first, with the expired and the revoked. Those of the environment are not listed."""
    return Items(items=await service.database.run(service.store.keys.all))


@router.delete("/{id}", status_code=204)
@allow(Role.ADMIN)
async def revoke_key(service: TheService, id: Id) -> None:
    """Every API process refuses it within a second. Its entries stay."""
    await service.database.run(service.store.keys.revoke, id)
    await service.follow_keys()
