"""Run benchmarks: `python -m benchmarks [NAME]... [--write]`."""

import importlib
import pkgutil
import re
from pathlib import Path
from typing import Annotated

import typer
from filelock import FileLock

HERE = Path(__file__).parent
FIGURES = HERE.parent / "docs" / "figures.md"
NAMES = sorted({m.name for m in pkgutil.iter_modules([str(HERE)]) if not m.ispkg} - {"__main__", "data", "tables"})


def main(
    names: Annotated[list[str] | None, typer.Argument(help=f"By default all of: {', '.join(NAMES)}.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Put the results into docs/figures.md.")] = False,
) -> None:
    if unknown := set(names or ()) - set(NAMES):
        raise typer.BadParameter(f"No benchmark is called {', '.join(unknown)}. Known: {', '.join(NAMES)}.")
    for name in names or NAMES:
        text = importlib.import_module(f"benchmarks.{name}").run()
        print(text, end="\n\n", flush=True)
        if write:
            replace_section(name, text)


def replace_section(name: str, text: str) -> None:
    marked = f"<!-- {name} -->\n{text.strip()}\n\nRepeat with `make bench ONLY={name}`.\n<!-- /{name} -->\n"
    with FileLock(HERE.parent / "out" / "figures.lock"):
        page, found = re.subn(
            f"<!-- {name} -->.*<!-- /{name} -->\n", lambda _: marked, FIGURES.read_text("utf-8"), flags=re.DOTALL
        )
        FIGURES.write_text(page if found else f"{page}\n{marked}", "utf-8")


if __name__ == "__main__":
    typer.run(main)
