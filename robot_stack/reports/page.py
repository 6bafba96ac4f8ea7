"""Self-contained HTML pages, put together from blocks. Every text is escaped."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NewType

from PIL import Image

from recognition.arrays import Grey, Rgb

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Block = NewType("Block", str)  # HTML that is safe to put in a page

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d2329; background: #fff; max-width: 66rem; margin: 2rem auto;
       padding: 0 1rem }
h2 { margin-top: 2rem; border-bottom: 1px solid #d8dde2 }
table { border-collapse: collapse; margin: 1rem 0 }
th, td { text-align: left; vertical-align: top; padding: .25rem 1.5rem .25rem 0; border-bottom: 1px solid #eceff2 }
figure { display: inline-block; vertical-align: top; margin: .5rem .75rem .5rem 0 }
figcaption { color: #5a6570; font-size: .9rem }
img { max-width: 100% }
"""


def heading(text: str) -> Block:
    """A section's heading."""
    return Block(f"<h2>{escape(text)}</h2>")


def paragraph(text: str) -> Block:
    """A paragraph of plain text."""
    return Block(f"<p>{escape(text)}</p>")


def facts(values: Mapping[str, object]) -> Block:
    """Names beside their values."""
    rows = (f"<tr>{_cells('th', [name])}{_cells('td', [value])}</tr>" for name, value in values.items())
    return Block(f"<table>{''.join(rows)}</table>")


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Block:
    """A table with one header row."""
    body = "".join(f"<tr>{_cells('td', row)}</tr>" for row in rows)
    return Block(f"<table><tr>{_cells('th', header)}</tr>{body}</table>")


def picture(rgb: Rgb | Grey, caption: str = "") -> Block:
    """An RGB or grey uint8 image."""
    return _webp(Image.fromarray(rgb), caption, quality=90)


def animation(frames: Sequence[Rgb], fps: float, caption: str = "") -> Block:
    """Frames of one size as a looping WebP."""
    first, *rest = (Image.fromarray(frame) for frame in frames)
    return _webp(first, caption, save_all=True, append_images=rest, duration=round(1000 / fps), quality=75, method=1)


def figure(plot: Figure, caption: str = "") -> Block:
    """A Matplotlib figure as a PNG."""
    buffer = io.BytesIO()
    plot.savefig(buffer, format="png", dpi=100)
    return _embedded(buffer, "png", caption)


def write_page(path: Path, title: str, sections: Iterable[Block]) -> Path:
    """Write the page, and its folder if need be."""
    path.parent.mkdir(parents=True, exist_ok=True)
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>{escape(title)}</title>'
    body = "\n".join(sections)
    page = f'<!doctype html><html lang="en">{head}<style>{_STYLE}</style>\n<h1>{escape(title)}</h1>\n{body}</html>\n'
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
    return path


def _cells(tag: str, values: Iterable[object]) -> str:
    return "".join(f"<{tag}>{escape(str(value))}</{tag}>" for value in values)


def _webp(image: Image.Image, caption: str, **options: Any) -> Block:
    buffer = io.BytesIO()
    image.save(buffer, "WEBP", **options)
    return _embedded(buffer, "webp", caption)


def _embedded(buffer: io.BytesIO, kind: str, caption: str) -> Block:
    source = f"data:image/{kind};base64,{base64.b64encode(buffer.getvalue()).decode()}"
    text = escape(caption)
    return Block(f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>')
