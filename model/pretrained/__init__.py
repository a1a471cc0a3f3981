"""The weights that ship with inkdigit. Each was made by the recipe that its card names."""

from pathlib import Path

_FOLDER = Path(__file__).parent
INK_FINDER = _FOLDER / "ink.safetensors"


def shipped() -> dict[str, Path]:
    """The models to register, by name. The ink finder is part of intake, not a model to serve."""
    return {path.stem: path for path in sorted(_FOLDER.glob("*.safetensors")) if path != INK_FINDER}
