"""Markdown for the benchmarks' results."""

from collections.abc import Iterable, Sequence

from robot_stack.scoring.intervals import rate

__all__ = ["rate", "section", "table"]


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell) for cell in line) + " |" for line in lines)


def section(title: str, *parts: str) -> str:
    """A titled section of paragraphs and tables."""
    return "\n\n".join([f"## {title}", *(part.strip() for part in parts)])
