"""Turns a URDF or xacro file, as a ROS package holds it, into a plain URDF that pybullet can load."""

import hashlib
import logging
import math
import os
import re
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element
from xml.parsers import expat

from robot_stack.errors import InputError
from robot_stack.files.folders import check_file

log = logging.getLogger(__name__)

MAX_URDF_BYTES = 10_000_000
WORKSPACE_LEVELS = 4  # folders above the URDF in which other packages are sought: src/repository/package/urdf
HOME_TOLERANCE = 0.01  # radians past a limit, for limits rounded to 3.14
PYBULLET_MESHES = (".obj", ".stl", ".dae", ".vtk")

_PROLOG_OR_COMMENT = re.compile(r"<\?xml.*?(\?>|\Z)|<!--.*?(-->|\Z)", re.DOTALL)
_IN_PACKAGE = re.compile(r"(?:package://|model://|(?:file://)?\$\(find +)([^/)]+)\)?/+(.*)")


def load_urdf(path: Path, home: Mapping[str, float], finger_joints: Collection[str] = ()) -> Path:
    """A checked copy of a URDF or xacro file, with macros expanded and every mesh given by its absolute path.

    Args:
        path: the user's file.
        home: the starting angle of each of the arm's joints, in radians.
        finger_joints: the names of the gripper's joints.

    Returns:
        A file of the same name, which lasts as long as this process.
    """
    check_file(path, "URDF", MAX_URDF_BYTES)
    path = path.absolute()
    robot = _parse_xml(path.read_bytes(), path)
    if _uses_xacro(robot):
        robot = _parse_xml(_expand_xacro(path), path)
    if robot.tag != "robot":
        raise InputError(f"{path} is not a URDF: its root element is <{robot.tag}>, not <robot>.")
    _check_tree(robot, path)
    _check_limits(robot, home, finger_joints, path)
    _resolve_meshes(robot, path)
    ElementTree.indent(robot)  # pybullet reads a long line in pieces, and may cut a number in two
    return _write_temporary(path.name, ElementTree.tostring(robot, encoding="utf-8"))


def _parse_xml(content: bytes, path: Path) -> Element:
    """As leniently as ROS parses it: Gazebo's prefixes are often not declared, and prologs and comments are loose."""
    text = content.decode("utf-8-sig", errors="replace").rstrip("\0")
    text = _PROLOG_OR_COMMENT.sub(lambda match: "\n" * match[0].count("\n"), text)  # lines keep their numbers
    builder = ElementTree.TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartElementHandler = builder.start
    parser.EndElementHandler = builder.end
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        raise InputError(f"{path}: not valid XML: {error}.") from None
    return builder.close()


def _uses_xacro(robot: Element) -> bool:
    """Told from the content: an expanded file often keeps xacro's namespace, and a xacro file may end in .urdf."""
    has_macros = any(element.tag.startswith("xacro:") for element in robot.iter())
    parts = [element for part in robot if part.tag in ("link", "joint") for element in part.iter()]
    has_expressions = any("${" in value for element in parts for value in element.attrib.values())
    return has_macros or has_expressions


def _expand_xacro(path: Path) -> bytes:
    from unittest.mock import patch

    import xacro
    from xacro import substitution_args

    missing = set()

    def find(package: str) -> str:
        if folder := next(_package_folders(package, path), None):
            return str(folder)
        missing.add(package)  # no fault yet: it may be named only for a Gazebo plugin
        return f"package://{package}"

    # xacro has no setting for this, and asks an installed ROS for each package.
    with patch.object(substitution_args, "_eval_find", find), patch.dict(substitution_args._eval_dict, find=find):
        try:
            expanded: bytes = xacro.process_file(str(path)).toxml("utf-8")
        except Exception as error:  # its expressions are Python, and fail in as many ways
            advice = f"If it needs arguments, run: xacro {path.name} NAME:=VALUE -o expanded.urdf"
            if needed := [package for package in missing if f"package://{package}" in str(error)]:
                advice = _package_advice(needed)
            raise InputError(f"xacro cannot expand {path}: {' '.join(str(error).split())}. {advice}") from None
    return expanded


def _package_folders(package: str, urdf: Path) -> Iterator[Path]:
    """Where a ROS package may be, likeliest first: round the URDF, in a sourced workspace, or in a folder nearby."""
    yield from (folder for folder in urdf.parents if _package_name(folder) == package)
    sourced = [Path(prefix, "share") for prefix in _paths_in("AMENT_PREFIX_PATH")] + _paths_in("ROS_PACKAGE_PATH")
    for root in [*urdf.parents, *sourced]:
        if os.path.isdir(root / package):  # noqa: PTH112 (Path's raises on a name that is too long)
            yield root / package
    for root in [*urdf.parents[:WORKSPACE_LEVELS], *sourced]:
        for pattern in ("package.xml", "*/package.xml", "*/*/package.xml"):
            yield from (file.parent for file in sorted(root.glob(pattern)) if _package_name(file.parent) == package)


def _paths_in(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _package_name(folder: Path) -> str | None:
    """The name in the folder's package.xml. A download from GitHub has another name than its package."""
    try:
        return ElementTree.parse(folder / "package.xml").findtext("name", "").strip()
    except OSError, ElementTree.ParseError:
        return None


def _package_advice(packages: Collection[str]) -> str:
    return f"Put the package {', '.join(sorted(packages))} beside the URDF's own, or source its ROS workspace."


def _check_tree(robot: Element, path: Path) -> None:
    """Refuse links that do not form one tree, of which pybullet says only that it failed."""
    links = [link.get("name") for link in robot.findall("link")]
    joints = robot.findall("joint")
    if not links:
        raise InputError(f"{path} has no links. If it only defines a xacro macro, give the file that calls it.")
    for kind, names in (("link", links), ("joint", [joint.get("name") for joint in joints])):
        if repeated := [name for name, count in Counter(names).items() if count > 1]:
            raise InputError(f'{path} has two of the {kind} "{repeated[0]}". Rename one.')
    children = set()
    for joint in joints:
        for role in ("parent", "child"):
            end = joint.find(role)
            link = None if end is None else end.get("link")
            if link not in links:
                raise InputError(f'{path}: the {role} of joint "{joint.get("name")}" is "{link}", which is no link.')
        if link in children:
            raise InputError(f'{path}: link "{link}" is the child of two joints, and a URDF cannot hold a loop.')
        children.add(link)
    roots = [str(link) for link in links if link not in children]
    if len(roots) != 1:
        raise InputError(f"{path} must have one link without a parent, but has: {', '.join(roots) or 'none'}.")


def _check_limits(robot: Element, home: Mapping[str, float], finger_joints: Collection[str], path: Path) -> None:
    """Refuse limits under which the arm could not move. CAD exporters write zeros for them."""
    faults: dict[str, list[str]] = {}
    for joint in robot.findall("joint"):
        name = joint.get("name", "")
        if fault := _limit_fault(joint, home.get(name), name in finger_joints):
            faults.setdefault(fault, []).append(name)
    if faults:
        raise InputError("\n".join(f"{path}: {', '.join(names)}: {fault}." for fault, names in faults.items()))


def _limit_fault(joint: Element, home: float | None, is_finger: bool) -> str | None:
    limit = joint.find("limit")
    is_bounded = joint.get("type") in ("revolute", "prismatic")
    is_arm_joint = home is not None and joint.get("type") != "fixed"
    if limit is None:
        is_needed = is_bounded or is_arm_joint
        return "<limit> is missing. Add it, with effort, velocity and any lower and upper" if is_needed else None
    if not (is_arm_joint or is_finger):
        return None
    try:
        lower, upper, effort, velocity = (float(limit.get(key, 0)) for key in ("lower", "upper", "effort", "velocity"))
    except ValueError:
        return "<limit> holds a value that is not a number"
    if is_arm_joint and not (effort > 0 and velocity > 0):
        return "the effort or velocity of <limit> is 0 or missing. Give the motor's, in N m and rad/s"
    if is_bounded and not lower < upper:
        return '<limit> leaves no room to move. Give a lower below its upper, or make the type "continuous"'
    if is_bounded and home is not None and not lower - HOME_TOLERANCE <= home <= upper + HOME_TOLERANCE:
        return f"home_deg is outside <limit>, which is {math.degrees(lower):.0f} to {math.degrees(upper):.0f} degrees"
    return None


def _resolve_meshes(robot: Element, path: Path) -> None:
    """Point each mesh and texture at a file that pybullet can read, or name those that cannot be found."""
    missing = []
    for link in robot.findall("link"):
        for part in [*link.findall("visual"), *link.findall("collision")]:
            mesh = part.find("geometry/mesh")
            if mesh is None:
                continue
            file = _find_file(mesh.get("filename", ""), path)
            if file is None:
                missing.append(mesh.get("filename", ""))
            elif file.suffix.lower() in PYBULLET_MESHES:
                mesh.set("filename", str(_as_binary_stl(file) if _is_ascii_stl(file) else file))
            elif part.tag == "visual":
                log.warning("pybullet cannot show %s, so link %s is drawn without it.", file, link.get("name"))
                link.remove(part)
            else:
                raise InputError(f"{path}: pybullet cannot load {file}. Export it as STL, OBJ or DAE.")
    if missing:
        packages = {match[1] for name in missing if (match := _IN_PACKAGE.fullmatch(name))}
        absent = [package for package in packages if not any(_package_folders(package, path))]
        advice = _package_advice(absent) if absent else "Check their names, and their case."
        raise InputError(f"{path}: cannot find these meshes: {', '.join(dict.fromkeys(missing))}. {advice}")
    for texture in robot.iter("texture"):
        if file := _find_file(texture.get("filename", ""), path):
            texture.set("filename", str(file))


def _find_file(name: str, urdf: Path) -> Path | None:
    name = name.strip().replace("\\", "/").replace("file://package://", "package://")
    if match := _IN_PACKAGE.fullmatch(name):
        folders, relative = _package_folders(match[1], urdf), match[2]
    else:
        folders, relative = iter(urdf.parents), name.removeprefix("file://")
    candidates = (folder / spelling for folder in folders for spelling in (relative, unquote(relative)))
    return next(filter(os.path.isfile, candidates), None)


def _is_ascii_stl(file: Path) -> bool:
    """pybullet reads only binary STL. That may begin with "solid" too, but its length follows from its header."""
    if file.suffix.lower() != ".stl":
        return False
    with file.open("rb") as stream:
        header = stream.read(84)
    binary_size = 84 + 50 * int.from_bytes(header[80:], "little")
    return header.lstrip().startswith(b"solid") and file.stat().st_size != binary_size


def _as_binary_stl(file: Path) -> Path:
    import trimesh

    return _write_temporary(file.name, trimesh.load_mesh(file, process=False).export(file_type="stl"))


def _write_temporary(name: str, content: bytes) -> Path:
    # The folder is named for the content, since pybullet caches files by their path.
    file = Path(_temporary_folder(os.getpid()).name, hashlib.sha256(content).hexdigest()[:16], name)
    if not file.exists():
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    return file


@cache
def _temporary_folder(process_id: int) -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix=f"robot-stack-{process_id}-")
