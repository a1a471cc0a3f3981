"""The models of a command that reads in its own process. It needs no database, and logs nothing."""

from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from app.bootstrap import open_store
from app.compilation_cache import keep_compiled_networks
from app.errors import NotFound
from app.serving.engines import DEFAULT_READER, ReaderEngine, for_numbers, make_engine
from app.settings import load_settings
from app.store.models import Version, parse_reference
from model.digests import digest_of
from model.nets.weights import Weights
from model.pretrained import shipped


def load_model(reference: str | None) -> tuple[Version, Weights]:
    """A weights file; or a model of the database, if there is one; or else a shipped model."""
    settings = load_settings()
    keep_compiled_networks(settings)
    if reference and reference.endswith(".safetensors"):
        return _from_file(Path(reference))
    if settings.database_url or settings.database_file.exists():
        with closing(open_store(settings)) as store:
            reference = reference or store.models.default() or settings.default_model
            version = store.models.find(*parse_reference(reference))
            return version, store.models.weights(version)
    name, number = parse_reference(reference or settings.default_model)
    if name not in shipped() or number not in (None, 1):
        raise NotFound(
            f"There is no model {reference or name}. `inkdigit models list` shows them.",
            code="unknown_model",
        )
    return _from_file(shipped()[name])


def reader_engine(reference: str | None) -> ReaderEngine:
    return for_numbers(make_engine(*load_model(reference or DEFAULT_READER)))


def _from_file(path: Path) -> tuple[Version, Weights]:
    weights = Weights.from_bytes(blob := path.read_bytes())
    stored = {"id": 0, "live": True, "origin": "uploaded", "created_at": datetime.now(UTC)}
    named = {"name": path.stem, "version": 1, "digest": digest_of(blob), "task": weights.card.task}
    return Version.model_validate({**stored, **named, "got_worse": False, "card": {}}), weights
