"""Reads colour pictures as they look in a viewer, and depth pictures in metres."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from robot_stack.errors import InputError
from robot_stack.files.arrays import MAX_MEDIAN_DEPTH
from robot_stack.files.folders import check_file, files_under

MAX_PIXELS = 120_000_000  # room for a phone's 108 MP mode
MAX_DEPTH_PIXELS = 25_000_000
MAX_PICTURE_BYTES = 500_000_000
SUFFIXES = frozenset(
    [
        ".avif",
        ".bmp",
        ".gif",
        ".heic",
        ".heif",
        ".jfif",
        ".jpeg",
        ".jpg",
        ".pgm",
        ".png",
        ".ppm",
        ".tif",
        ".tiff",
        ".webp",
    ]
)
# Pillow knows more, but some of them (EPS) hand the file to another program.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")

pillow_heif.register_heif_opener()


def picture_files(path: str | Path) -> list[Path]:
    """The file at `path`, or the pictures in that folder and its subfolders."""
    return files_under(Path(path), "picture", SUFFIXES)


def read_picture(path: str | Path, max_side: int | None = None) -> np.ndarray:
    """The upright picture as (height, width, 3) RGB uint8, with transparency laid on white.

    Args:
        path: a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF or PPM file.
        max_side: shrink the picture until neither side is longer. A large JPEG is then decoded
            at a fraction of its size, which is several times quicker.
    """
    with _opened(Path(path), MAX_PIXELS) as image:
        if max_side is not None and (shrink := max_side / max(image.size)) < 1:
            image.draft(None, (int(image.width * shrink) or 1, int(image.height * shrink) or 1))
        ImageOps.exif_transpose(image, in_place=True)
        picture = image if image.mode in ("RGB", "CMYK") and not image.has_transparency_data else as_rgb(image)
        if max_side is not None:
            picture.thumbnail((max_side, max_side))
        return np.array(as_rgb(_in_srgb(picture, image.info.get("icc_profile"))))


def picture_size(path: str | Path) -> tuple[int, int]:
    """(width, height) of the upright picture, without decoding it."""
    with _opened(Path(path), MAX_PIXELS) as image:
        # Pillow already reports a TIFF's size upright.
        on_its_side = image.format != "TIFF" and image.getexif().get(0x0112) in (5, 6, 7, 8)
        return (image.height, image.width) if on_its_side else image.size


def as_rgb(image: Image.Image) -> Image.Image:
    """An image of any mode in 8-bit RGB."""
    if image.mode.startswith(("I", "F")):
        white = 1.0 if image.mode == "F" else 65535.0
        levels = np.nan_to_num(np.asarray(image, np.float32)).clip(0, white) * (255 / white)
        image = Image.fromarray(levels.round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def _in_srgb(image: Image.Image, icc_profile: bytes | None) -> Image.Image:
    """The colours that a viewer shows: phones save Display P3, whose numbers look dull if taken for sRGB."""
    if icc_profile:
        with suppress(OSError, ImageCms.PyCMSError):  # a viewer, too, ignores a profile that does not fit
            profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile))
            if not ImageCms.getProfileDescription(profile).startswith("sRGB"):
                return (
                    ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"), outputMode="RGB") or image
                )
    return image


def read_depth(path: str | Path) -> np.ndarray:
    """(height, width) float32 metres, 0 where unknown.

    The file holds 16-bit millimetres (PNG, TIFF, PGM, .npy) or float metres (TIFF, PFM, .npy).
    """
    path = Path(path)
    values = _depth_values(path)
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim != 2 or values.dtype.kind not in "uif" or values.itemsize < 2 or not values.size:
        raise InputError(
            f"{path} is not a depth picture: it holds {values.dtype} values of shape "
            f"{values.shape}. Save one channel of 16-bit millimetres or of float metres, "
            "not a coloured or 8-bit preview."
        )
    if values.dtype.kind != "f":
        known = (values > 0) & (values < 65535)  # some cameras mark a hole with the top value
        return np.where(known, values / 1000, 0).astype(np.float32)
    known = np.isfinite(values) & (values > 0) & (values <= np.finfo(np.float32).max)
    if known.any() and (median := float(np.median(values[known]))) > MAX_MEDIAN_DEPTH:
        raise InputError(
            f"{path} holds floats, which must be metres, but their median is {median:g}. "
            "If they are millimetres, divide them by 1000 or save them as a 16-bit PNG."
        )
    return np.where(known, values, 0).astype(np.float32)


def _depth_values(path: Path) -> np.ndarray:
    if path.suffix.lower() != ".npy":
        with _opened(path, MAX_DEPTH_PIXELS) as image:
            ImageOps.exif_transpose(image, in_place=True)
            return np.asarray(image)
    check_file(path, "depth", MAX_PICTURE_BYTES)
    try:
        values = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # the header is parsed as Python, which fails in many ways
        raise InputError(f"{path} is not a NumPy array of numbers: {error}") from error
    if values.size > MAX_DEPTH_PIXELS:
        raise _too_large(path, MAX_DEPTH_PIXELS)
    return np.array(values)


@contextmanager
def _opened(path: Path, max_pixels: int) -> Iterator[Image.Image]:
    """The picture, not yet decoded. A failure to decode it becomes an InputError."""
    check_file(path, "picture", MAX_PICTURE_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as image:
            if image.width * image.height > max_pixels:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise _too_large(path, max_pixels) from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a picture. Use one of: {', '.join(FORMATS)}.") from None
    except PermissionError:
        raise
    except Exception as error:  # each decoder has its own ways to fail
        raise InputError(f"{path} is damaged ({error}). Copy or save it again.") from error


def _too_large(path: Path, max_pixels: int) -> InputError:
    return InputError(f"{path} has more than {max_pixels / 1e6:g} megapixels. Scale it down.")
