"""The weights that ship with inkdigit. Each was made by the recipe that its card names."""

from pathlib import Path

_FOLDER = Path(__file__).parent
INK_FINDER = _FOLDER / "ink.safetensors"
LINE_FINDER = _FOLDER / "lines.safetensors"
MARK_READER = _FOLDER / "marks.safetensors"


def shipped() -> dict[str, Path]:
    """The models to register, by name. The three above go with the code, and are not served."""
    paths = sorted(set(_FOLDER.glob("*.safetensors")) - {INK_FINDER, LINE_FINDER, MARK_READER})
    return {path.stem: path for path in paths}
