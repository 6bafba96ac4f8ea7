"""Reads colour pictures as they look in a viewer, and depth pictures in metres."""

import io
import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from recognition.arrays import Depth, Rgb
from robot_stack.errors import InputError
from robot_stack.files.folders import check_file, files_under
from robot_stack.files.units import METRES_IN, DepthValues, depth_in_metres

log = logging.getLogger(__name__)

MAX_PIXELS = 120_000_000  # room for a phone's 108 MP mode
MAX_DEPTH_PIXELS = 25_000_000
MAX_PICTURE_BYTES = 500_000_000
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)
# Pillow knows more, but some of them (EPS) hand the file to another program.
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF", "BMP", "GIF", "PPM")
QUARTER_TURNS = (5, 6, 7, 8)  # the EXIF orientations that swap width and height

pillow_heif.register_heif_opener()


def picture_files(path: str | Path) -> list[Path]:
    """The file at `path`, or the pictures in that folder and its subfolders."""
    return files_under(Path(path), "picture", SUFFIXES)


def read_picture(path: str | Path, max_side: int | None = None) -> Rgb:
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
        is_opaque_colour = image.mode in ("RGB", "CMYK") and not image.has_transparency_data
        picture = image if is_opaque_colour else as_rgb(image)  # CMYK is kept for its colour profile
        if max_side is not None:
            picture.thumbnail((max_side, max_side))
        return np.array(as_rgb(_in_srgb(picture, image.info.get("icc_profile"))))


def picture_size(path: str | Path) -> tuple[int, int]:
    """(width, height) of the upright picture, without decoding it."""
    with _opened(Path(path), MAX_PIXELS) as image:
        # Pillow already reports a TIFF's size upright.
        on_its_side = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in QUARTER_TURNS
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
    if not icc_profile:
        return image
    with suppress(OSError, ImageCms.PyCMSError):  # a viewer, too, ignores a profile that does not fit
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc_profile))
        if not ImageCms.getProfileDescription(profile).startswith("sRGB"):
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(image, profile, srgb, outputMode="RGB") or image
    return image


def read_depth(path: str | Path, unit: float | None = None) -> Depth:
    """(height, width) float32 metres, 0 where unknown.

    Args:
        path: one channel of 16-bit or wider integers (PNG, TIFF, PGM, .npy), or of floats (TIFF, PFM, .npy).
        unit: metres for each step of the stored values. By default integers are millimetres and floats metres.
    """
    return depth_in_metres(_read_depth_values(Path(path)), unit, path)


def depth_unit_of(path: Path) -> float | None:
    """The unit to take for a depth file when none is given. Integers do not state theirs, so that is warned of."""
    if _read_depth_values(path).dtype.kind == "f":
        return None
    log.warning(
        "%s is taken for millimetres. Give --depth-unit mm to confirm that, or its own unit: TUM's is 1/5000.", path
    )
    return METRES_IN["mm"]


def _read_depth_values(path: Path) -> DepthValues:
    values = _read_npy(path) if path.suffix.lower() == ".npy" else _read_samples(path)
    if values.ndim == 3 and values.shape[2] == 1:
        values = values[..., 0]
    if values.ndim != 2 or values.dtype.kind not in "uif" or values.itemsize < 2 or not values.size:
        raise InputError(
            f"{path} is not a depth picture: it holds {values.dtype} values of shape "
            f"{values.shape}. Save one channel of 16-bit millimetres or of float metres, "
            "not a coloured or 8-bit preview."
        )
    return values


def _read_samples(path: Path) -> DepthValues:
    with _opened(path, MAX_DEPTH_PIXELS) as image:
        if image.format == "PPM" and image.mode.startswith("I"):
            import cv2  # Pillow stretches a PGM's samples so that its maxval becomes 65535

            samples = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
            if samples is None:
                raise ValueError("its samples are cut short")
            return np.asarray(samples)
        ImageOps.exif_transpose(image, in_place=True)
        return np.asarray(image)


def _read_npy(path: Path) -> DepthValues:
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
