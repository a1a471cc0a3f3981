"""What an experiment leaves behind: NAME.json with its tables, and NAME.png."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Entry = str | int | float | tuple[float, float] | None
Row = dict[str, Entry]


class ResultTable(BaseModel):
    """Rows hold raw numbers. `formats` gives a column's Python format; by default, a percentage."""

    rows: list[Row]
    formats: dict[str, str] = {}

    def as_text(self) -> list[list[str]]:
        """The headings, then each row."""
        columns = list(dict.fromkeys(column for row in self.rows for column in row))
        return [columns, *([self._text(c, row.get(c)) for c in columns] for row in self.rows)]

    def as_markdown(self) -> str:
        columns, *rows = self.as_text()
        lines = [columns, ["---"] * len(columns), *rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def _text(self, column: str, entry: Entry) -> str:
        match entry:
            case None:
                return ""
            case str():
                return entry
            case (low, high):
                return f"{self._text(column, low)} to {self._text(column, high)}"
            case _:
                default = "," if isinstance(entry, int) else ".2%"
                return format(entry, self.formats.get(column, default))


class Findings(BaseModel):
    method: str
    tables: list[ResultTable]
    quick: bool = False

    def save(self, file: Path) -> None:
        file.write_text(self.model_dump_json(indent=1) + "\n", "utf-8")


@dataclass(frozen=True)
class Outcome:
    method: str
    tables: list[ResultTable]
    figure: "Figure"

    def save(self, findings_file: Path, picture: Path, *, quick: bool = False) -> Findings:
        findings = Findings(method=self.method, tables=self.tables, quick=quick)
        self.figure.savefig(picture, format="png", dpi=100)
        findings.save(findings_file)
        return findings
