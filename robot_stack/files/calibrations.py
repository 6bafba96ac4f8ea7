"""Reads camera calibration files into the fields of a ROS `camera_info`, whichever tool wrote them.

Tools hold the same few numbers under many keys. A key that is not understood is named: in an error if it seems to
hold something that is otherwise missing, and else in a warning.
"""

import logging
import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any
from xml.etree import ElementTree

from pydantic import BaseModel, BeforeValidator, Field, FiniteFloat

from robot_stack.errors import InputError
from robot_stack.files.config import MAX_YAML_DEPTH, parse_yaml, validated
from robot_stack.files.folders import check_file
from robot_stack.files.units import parse_depth_unit

log = logging.getLogger(__name__)

MAX_CAMERA_BYTES = 500_000
MAX_SIDE_PX = 100_000
MIN_SIDE_PX = 100  # a smaller pair of whole numbers is a checkerboard's size, not an image's
MISSPELLING_SIMILARITY = 0.85  # difflib's ratio: a letter or two in a key of ordinary length

# Keys and model names are compared in lower case, without punctuation.
_ALIASES = {
    "camera_matrix": "k mtx cameramtx matrix intrinsicmatrix intrinsicsmatrix intrinsic intrinsics camk kmatrix",
    "distortion_coefficients": "d dist distortion distortions distortioncoeffs distortioncoeff distortioncoefficient "
    "distortionvector distortionparameters distortionparams distcoeffs distcoeff distcoef distcoefs distcoefficients "
    "coeffs coefficients",
    "distortion_model": "distortiontype lensmodel",
    "projection_matrix": "p projection",
    "image_width": "width w imgwidth framewidth resolutionwidth",
    "image_height": "height h imgheight frameheight resolutionheight",
    "resolution": "cameraresolution imageresolution imagesize imgsize framesize imagedimension dim",
    "fisheye_model": "fisheye isfisheye usefisheye",
    "depth_scale": "depthmapfactor rgbddepthmapfactor depthfactor pngdepthscale depthunits",
    "fx": "flx fu",
    "fy": "fly fv",
    "cx": "ppx cu u0",
    "cy": "ppy cv v0",
} | dict.fromkeys(("roi", "binning_x", "binning_y", "depth_unit", "k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2"), "")
_FIELD_OF = {alias: name for name, aliases in _ALIASES.items() for alias in (name.replace("_", ""), *aliases.split())}
# These may name the projection, or only the make of the camera.
_MODEL_KEYS = ("model", "cameramodel", "modeltype", "type", "lens", "lenstype", "projectiontype")
_LENS_MODELS = {
    # The RealSense SDK projects through its inverse and modified models as OpenCV does, to second order in p1 and p2.
    "plumb_bob": "plumbbob radtan radialtangential brownconrady inversebrownconrady modifiedbrownconrady opencv "
    "pinholeradtan",
    "rational_polynomial": "rationalpolynomial fullopencv",
    "equidistant": "equidistant equi fisheye opencvfisheye pinholeequi kannalabrandt kannalabrandt4 kannalabrandt8 kb4",
    "none": "none",
    "unsupported": "omni omnidirectional mei ds doublesphere eucm ucm fov ftheta scaramuzza equirectangular",
}
_GROUPS = re.compile(r"intrinsics?|distortion(coeff\w*)?|(projection|distortion)parameters|resolution|image(size)?")
_HARMLESS = re.compile(
    r"header|.*name|.*topic|.*time.*|.*date|.*error.*|.*stddev|rms.*|ret|.*board.*|.*square.*|.*marker.*|.*pattern.*"
    r"|flags|fixaspectratio|aspectratio|n(r?of)?frames|framescount|extrinsics?(parameters)?|[rt]vecs|.*points|r"
    r"|rectification(matrix)?|camoverlaps|tcncnm1|tcamimu|tbs|comment|version.*|serial.*|fps|ratehz|sensortype"
)
_LIKE_DISTORTION = re.compile(r"dist(?!ance)|coef|radial|tangential|^(kc|xi|d\d)$")
_LIKE_SIZE = re.compile(r"resolution|shape|^(im|frame).*(size|width|height|dim)|^(size|rows|cols)$")


def _flat(value: Any) -> Any:
    """The numbers of a matrix, whether it is {rows, cols, data}, a list of rows or one list."""
    if isinstance(value, dict):
        value = {_normalised(key): item for key, item in value.items()}.get("data", value)
    if isinstance(value, list):
        return [number for row in value for number in (row if isinstance(row, list) else [row])]
    return value


type _Numbers = Annotated[tuple[FiniteFloat, ...], BeforeValidator(_flat)]
type _PixelCount = Annotated[int, Field(ge=0, le=MAX_SIDE_PX)]


class RegionOfInterest(BaseModel, frozen=True):
    """The window of the sensor that is read out, in its unbinned pixels; zeros for all of it."""

    x_offset: _PixelCount = 0
    y_offset: _PixelCount = 0
    width: _PixelCount = 0
    height: _PixelCount = 0


class Calibration(BaseModel, frozen=True):
    """The fields of a `camera_info`. Matrices are flat, by rows; zero or empty means not given."""

    camera_matrix: _Numbers
    distortion_coefficients: _Numbers = ()
    distortion_model: str | None = None
    projection_matrix: _Numbers = ()
    image_width: _PixelCount = 0
    image_height: _PixelCount = 0
    binning_x: _PixelCount = 0
    binning_y: _PixelCount = 0
    roi: RegionOfInterest = RegionOfInterest()
    depth_unit: float | None = None


def lens_model(name: str) -> str | None:
    """ROS's name for a distortion model, "none" or "unsupported"; None if `name` is no model's."""
    spelling = re.sub(r"^(rs2?)?distortion", "", _normalised(name))
    return next((model for model, spellings in _LENS_MODELS.items() if spelling in spellings.split()), None)


def read_calibration(path: Path, name: str | None = None) -> Calibration:
    """The calibration in a YAML, JSON or XML file; that of the camera `name` if the file holds several."""
    check_file(path, "camera", MAX_CAMERA_BYTES)
    document = _parse_xml(path) if path.suffix.lower() == ".xml" else _parse_opencv_yaml(path)
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a camera file: it should hold camera_matrix, as in configs/cameras.")
    fields, unknown = _sort_keys(_choose_camera(document, name, path), path)
    _gather_model(fields, unknown, path)
    _gather_matrix(fields, path)
    _gather_distortion(fields, path)
    _gather_size(fields, path)
    _gather_depth_unit(fields, path)
    _name_unknown_keys(fields, unknown, path)
    return validated(fields, Calibration, path)


def _normalised(key: object) -> str:
    return re.sub(r"[\W_]", "", str(key).lower())


def _plain_key(key: object) -> str:
    """A key as it is looked up. ORB-SLAM writes `Camera.fx` and `Camera1.fx`."""
    return _normalised(re.sub(r"(?i)^camera1?\.", "", str(key)))


def _entries(section: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    """Keys and values, with groups such as `intrinsics: {fx: ...}` opened."""
    for key, value in section.items():
        is_group = isinstance(value, dict) and _GROUPS.fullmatch(_plain_key(key))
        if is_group and "data" not in map(_normalised, value):
            yield from _entries(value)
        else:
            yield str(key), value


def _find_cameras(section: dict[Any, Any], name: str = "") -> Iterator[tuple[str, list[tuple[str, Any]]]]:
    """The name and entries of each section that holds intrinsics, such as Kalibr's `cam0`."""
    entries = list(_entries(section))
    if any(_FIELD_OF.get(_plain_key(key)) in ("camera_matrix", "fx") for key, _ in entries):
        yield name, entries
        return
    inner = {key: list(_find_cameras(value, key)) for key, value in entries if isinstance(value, dict)}
    shared = [(key, value) for key, value in entries if not inner.get(key)]
    for cameras in inner.values():
        for inner_name, own in cameras:
            yield f"{name}.{inner_name}".lstrip("."), own + shared


def _choose_camera(document: dict[Any, Any], name: str | None, path: Path) -> list[tuple[str, Any]]:
    cameras = dict(_find_cameras(document)) or {"": list(_entries(document))}
    if name is None and len(cameras) > 1:
        raise InputError(f"{path} holds several cameras. Choose with --camera-name: {', '.join(cameras)}.")
    if name is not None and name not in cameras:
        raise InputError(f'{path} has no camera "{name}". It has: {", ".join(cameras) or "one, without a name"}.')
    return next(iter(cameras.values())) if name is None else cameras[name]


def _sort_keys(entries: list[tuple[str, Any]], path: Path) -> tuple[dict[str, Any], dict[str, Any]]:
    """The values of the known keys, under our names for them, and those of the others, under their own."""
    fields: dict[str, Any] = {}
    unknown: dict[str, Any] = {}
    spellings: dict[str, str] = {}
    for key, value in entries:
        field = _FIELD_OF.get(_plain_key(key))
        # Scripts also save the `roi` of cv2.getOptimalNewCameraMatrix, which says nothing of the raw image.
        is_other_roi = field == "roi" and not (isinstance(value, dict) and "x_offset" in value)
        if field is None or is_other_roi:
            unknown[key] = value
        elif field in fields and _flat(fields[field]) != _flat(value):
            raise InputError(f"{path} has both {spellings[field]} and {key}. Keep one.")
        else:
            fields[field], spellings[field] = value, key
    if _plain_key(spellings.get("camera_matrix")) == "intrinsicmatrix":
        fields["camera_matrix"] = _by_rows(_flat(fields["camera_matrix"]))
    return fields, unknown


def _by_rows(numbers: Any) -> Any:
    """Open3D writes its matrix by columns, which shows in where the zeros are."""
    match numbers:
        case [fx, 0, 0, skew, fy, 0, cx, cy, 1]:
            return [fx, skew, cx, 0, fy, cy, 0, 0, 1]
    return numbers


def _gather_model(fields: dict[str, Any], unknown: dict[str, Any], path: Path) -> None:
    """Set `distortion_model` from whichever key names it."""
    for key in [key for key in unknown if _plain_key(key) in _MODEL_KEYS]:
        value = str(unknown[key])
        if lens_model(value) == "unsupported":
            raise InputError(f'{path}: {key} is "{value}". Calibrate it as a pinhole, with radtan or equidistant.')
        if lens_model(value):
            fields.setdefault("distortion_model", value)
        if lens_model(value) or _normalised(value) == "pinhole":
            del unknown[key]
    is_fisheye = _normalised(fields.pop("fisheye_model", 0))
    if is_fisheye not in ("0", "1", "false", "true", "no", "yes"):
        raise InputError(f"{path}: fisheye_model must be true or false.")
    if is_fisheye in ("1", "true", "yes"):
        fields["distortion_model"] = "equidistant"


def _gather_matrix(fields: dict[str, Any], path: Path) -> None:
    """Set `camera_matrix` from fx, fy, cx and cy, whether they have a key each or are Kalibr's list."""
    names = ("fx", "fy", "cx", "cy")
    if "camera_matrix" not in fields and any(name in fields for name in names):
        if missing := [name for name in names if name not in fields]:
            raise InputError(f'{path}: "{missing[0]}" is missing. Give fx, fy, cx and cy, or camera_matrix.')
        fields["camera_matrix"] = [fields[name] for name in names]
    match _flat(fields.get("camera_matrix")):
        case [fx, fy, cx, cy]:
            fields["camera_matrix"] = [fx, 0, cx, 0, fy, cy, 0, 0, 1]


def _gather_distortion(fields: dict[str, Any], path: Path) -> None:
    """Set `distortion_coefficients` from k1, k2, p1 and so on."""
    given = [name for name in ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6") if name in fields]
    if not given:
        return
    if "distortion_coefficients" in fields:
        raise InputError(f"{path} has both distortion_coefficients and {given[0]}. Keep one.")
    if lens_model(str(fields.get("distortion_model"))) == "equidistant":
        order = ["k1", "k2", "k3", "k4"]
    elif "k4" in given and "k6" not in given and fields["k4"]:
        raise InputError(f"{path} has k4 but no k6. If the lens is a fisheye, add distortion_model: equidistant.")
    else:
        order = ["k1", "k2", "p1", "p2", "k3", *(["k4", "k5", "k6"] if "k6" in given else [])]
    if unused := [name for name in given if name not in order and fields[name]]:
        raise InputError(f"{path}: its distortion model has no {unused[0]}. It takes {', '.join(order)}.")
    fields["distortion_coefficients"] = [fields.get(name, 0) for name in order]


def _gather_size(fields: dict[str, Any], path: Path) -> None:
    """Set `image_width` and `image_height` from a pair."""
    if "resolution" not in fields:
        return
    pair = _flat(fields["resolution"])
    if isinstance(pair, str):
        pair = re.split(r"\s*[x×]\s*", pair)
    if not isinstance(pair, list) or len(pair) != 2:
        if "image_width" in fields:
            return  # the name of a mode, such as HD720
        raise InputError(f"{path}: the resolution must be [width, height], not {pair!r:.60}.")
    for name, side in zip(("image_width", "image_height"), pair, strict=True):
        if str(fields.setdefault(name, side)) != str(side):
            raise InputError(f"{path} has a resolution of {pair}, but an {name} of {fields[name]}. Keep one.")


def _gather_depth_unit(fields: dict[str, Any], path: Path) -> None:
    """Set `depth_unit`. Other tools' `depth_scale` is steps a metre (5000) or metres a step (0.001)."""
    if "depth_unit" in fields:
        try:
            fields["depth_unit"] = parse_depth_unit(str(fields["depth_unit"]))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        return
    match fields.get("depth_scale"):
        case None:
            pass
        case int(scale) | float(scale) if 100 <= scale <= 1e6:
            fields["depth_unit"] = 1 / scale
        case int(scale) | float(scale) if 1e-6 <= scale < 0.01:
            fields["depth_unit"] = scale
        case scale:
            log.warning("%s: a depth scale of %s may be in m or mm, and is not used. Give --depth-unit.", path, scale)


def _name_unknown_keys(fields: dict[str, Any], unknown: dict[str, Any], path: Path) -> None:
    unknown = {key: value for key, value in unknown.items() if not _HARMLESS.fullmatch(_plain_key(key))}
    for key, value in unknown.items():
        meant = _field_meant(_plain_key(key), _flat(value))
        if meant and meant not in fields:
            suggestion = '"image_width" and "image_height"' if meant == "image_width" else f'"{meant}"'
            raise InputError(
                f'{path}: unknown key "{key}". Did you mean {suggestion}? If not, delete it. '
                f"Valid keys: {', '.join(Calibration.model_fields)}."
            )
    if unknown and "camera_matrix" in fields:
        log.warning("%s: these keys are not used: %.300s", path, ", ".join(unknown))


def _field_meant(key: str, value: Any) -> str | None:
    """The field that an unknown key seems to hold, by its spelling, its words or the form of its value."""
    if isinstance(value, dict) and {"k1", "distortion_coefficients"} & {_FIELD_OF.get(_plain_key(k)) for k in value}:
        return "distortion_coefficients"
    if key not in _FIELD_OF and (close := get_close_matches(key, _FIELD_OF, n=1, cutoff=MISSPELLING_SIMILARITY)):
        field = _FIELD_OF[close[0]]
        return {"resolution": "image_width", "fisheye_model": "distortion_model"}.get(field, field)
    if isinstance(value, str) and lens_model(value) not in (None, "none"):
        return "distortion_model"
    is_numbers = isinstance(value, list) and all(isinstance(number, int | float) for number in value)
    if _LIKE_DISTORTION.search(key) or (is_numbers and len(value) in (5, 8, 14)):
        return "distortion_coefficients"
    is_pixel_pair = is_numbers and len(value) == 2 and all(side % 1 == 0 and side >= MIN_SIDE_PX for side in value)
    return "image_width" if _LIKE_SIZE.search(key) or is_pixel_pair else None


def _parse_opencv_yaml(path: Path) -> Any:
    """The first document, since `ros2 topic echo` follows each message with `---`."""
    # OpenCV's "%YAML:1.0" and the comments in its JSON are not YAML.
    content = re.sub(rb"(?m)^(\xef\xbb\xbf)?(%YAML[: ]|[ \t]*//)[^\r\n]*", b"", path.read_bytes())
    return parse_yaml(content, path, first_of_many=True)


def _parse_xml(path: Path) -> Any:
    """An OpenCV XML file as its YAML form would be read."""

    def value_of(element: ElementTree.Element, depth: int) -> Any:
        if depth > MAX_YAML_DEPTH:
            raise ValueError(f"it is nested more than {MAX_YAML_DEPTH} deep")
        if len(element):
            return {child.tag: value_of(child, depth + 1) for child in element}
        text = (element.text or "").strip()
        try:
            numbers = [int(word) if word.isdecimal() else float(word) for word in text.split()]
        except ValueError:
            return text.strip('"')
        return numbers[0] if len(numbers) == 1 else numbers

    try:
        return value_of(ElementTree.parse(path).getroot(), 0)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not valid XML: {error}.") from None
