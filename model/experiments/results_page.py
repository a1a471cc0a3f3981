"""benchmarks/results/README.md: a template, filled in from the experiments and the recipes."""

import os
from pathlib import Path
from urllib.parse import quote

from pydantic import ValidationError

from model.errors import BadInput
from model.experiments.by_name import EXPERIMENTS
from model.experiments.outcome import Findings
from model.training.catalogue import RECIPES

_BENCHMARKS = ("speed", "scikit-learn")  # benchmarks/training writes these, in the same form


def render_page(results: Path, page_dir: Path) -> str:
    template = Path(__file__).with_name("results_page.md").read_text("utf-8")
    blocks = {name: _block(results, name, page_dir) for name in (*EXPERIMENTS, *_BENCHMARKS)}
    return template.format(results=blocks, recipes=RECIPES)


def _block(results: Path, name: str, page_dir: Path) -> str:
    file, picture = results / f"{name}.json", results / f"{name}.png"
    if not file.exists():
        return "Not run."
    try:
        findings = Findings.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise BadInput(f"{file} is not an experiment's result. Run {name} again.") from error
    command = f"`inkdigit reproduce {name}{' --quick' * findings.quick}`. " * (name in EXPERIMENTS)
    parts = [command + findings.method, *(table.as_markdown() for table in findings.tables)]
    if picture.exists():
        link = quote(Path(os.path.relpath(picture, page_dir)).as_posix())
        parts.append(f"![{EXPERIMENTS[name].title if name in EXPERIMENTS else name}]({link})")
    return "\n\n".join(parts)
