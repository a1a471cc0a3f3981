"""The models of a command that reads in its own process. It needs no database, and logs nothing."""

from pathlib import Path

from app.cli.own_store import own_store
from app.compilation_cache import keep_compiled_networks
from app.errors import NotFound
from app.names import ModelId, parse_reference
from app.serving.engines import DEFAULT_READER, ReaderEngine, make_engine, of_kind
from app.settings import load_settings
from model.digests import digest_of
from model.nets.weights import Weights
from model.pretrained import shipped


def load_model(reference: str | None) -> tuple[ModelId, Weights]:
    """A weights file; or a model of the database, if there is one; or else a shipped model."""
    settings = load_settings()
    keep_compiled_networks(settings)
    if reference and reference.endswith(".safetensors"):
        return _from_file(Path(reference))
    if settings.database_url or settings.database_file.exists():
        with own_store() as store:
            reference = reference or store.models.default() or settings.default_model
            version = store.models.named(reference)
            return version, store.models.weights(version)
    name, number = parse_reference(reference or settings.default_model)
    if name not in shipped() or number not in (None, 1):
        raise NotFound(
            f"There is no model {reference or name}. `inkdigit models list` shows them.",
            code="unknown_model",
        )
    return _from_file(shipped()[name])


def reader_engine(reference: str | None) -> ReaderEngine:
    return of_kind(ReaderEngine, make_engine(*load_model(reference or DEFAULT_READER)))


def _from_file(path: Path) -> tuple[ModelId, Weights]:
    blob = path.read_bytes()
    return ModelId(name=path.stem, version=1, digest=digest_of(blob)), Weights.from_bytes(blob)
