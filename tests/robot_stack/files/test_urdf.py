"""Each file is judged by what pybullet makes of it."""

import numpy as np
import pytest
import trimesh

from robot_stack.errors import InputError
from robot_stack.files.urdf import load_urdf
from simulation.bullet import Client, quiet

LIMIT = '<limit lower="-1" upper="1" effort="10" velocity="2"/>'
URDF = f"""<robot name="arm">
  <link name="base"><collision><geometry><mesh filename="MESH"/></geometry></collision></link>
  <link name="upper"/>
  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="upper"/><origin xyz="0 0 0.3"/>{LIMIT}
  </joint>
  <gazebo><sensor:camera/></gazebo>
</robot>"""
HOME = {"shoulder": 0.5}


def write_package(folder, name, side):
    """A package in a folder of another name, with a cube of that side in metres."""
    (folder / "meshes").mkdir(parents=True)
    (folder / "urdf").mkdir()
    (folder / "package.xml").write_text(f"<package><name>{name}</name></package>")
    trimesh.creation.box([side] * 3).export(folder / "meshes/base.stl")
    return folder


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path / "opt"))
    write_package(tmp_path / "opt/share/installed", "installed", 0.4)
    write_package(tmp_path / "a/b/src/grippers/two fingers", "gripper", 0.3)
    return write_package(tmp_path / "a/b/src/arm-main", "arm", 0.2)


def simulate(package, text):
    """The side of the base's cube and the height of the shoulder, as pybullet has them."""
    (package / "urdf/arm.urdf").write_text(text, "utf-8")
    file, client = load_urdf(package / "urdf/arm.urdf", HOME), Client()
    with quiet():
        body = client.loadURDF(str(file), useFixedBase=True)
    return np.ptp(client.getAABB(body), axis=0)[0], client.getLinkState(body, 0)[4][2]


@pytest.mark.parametrize(
    ("mesh", "side"),
    [
        ("package://arm/meshes/base.stl", 0.2),
        ("package://gripper/meshes/base.stl", 0.3),
        ("package://installed/meshes/base.stl", 0.4),
        ("file://$(find gripper)/meshes/base.stl", 0.3),
        ("file://{package}/meshes/base.stl", 0.2),
        ("../meshes/base.stl", 0.2),
        ("meshes\\base.stl", 0.2),
    ],
)
def test_a_mesh_is_found_in_the_package_that_it_names(package, mesh, side):
    assert simulate(package, URDF.replace("MESH", mesh.format(package=package)))[0] == pytest.approx(side, abs=0.02)


def test_an_ascii_stl_keeps_its_shape(package):
    trimesh.creation.box([0.5] * 3).export(package / "meshes/text.STL", "stl_ascii")
    assert simulate(package, URDF.replace("MESH", "../meshes/text.STL"))[0] == pytest.approx(0.5, abs=0.02)


def test_xml_that_only_ros_and_pybullet_accept_is_read(package):
    text = '\ufeff<!-- made by hand -- and loosely -->\n<?xml version="0.0" ?>\n' + URDF + "\n\0"
    assert simulate(package, text.replace("MESH", "../meshes/base.stl")) == pytest.approx((0.2, 0.3), abs=0.02)


def as_xacro(definitions):
    text = URDF.replace("MESH", "file://$(find arm)/meshes/base.stl").replace("0 0 0.3", "0 0 ${2 * half}")
    text = text.replace("<sensor:camera/>", "<plugin>$(find not_installed)/control.yaml</plugin>")
    return text.replace('name="arm">', f'name="arm" xmlns:xacro="http://www.ros.org/wiki/xacro">{definitions}')


def test_xacro_is_expanded_with_what_it_includes_from_another_package(package):
    (package.parent / "grippers/two fingers/urdf/sizes.xacro").write_text(
        '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:property name="half" value="0.35"/></robot>'
    )
    text = as_xacro('<xacro:include filename="$(find gripper)/urdf/sizes.xacro"/>')
    assert simulate(package, text) == pytest.approx((0.2, 0.7), abs=0.02)


@pytest.mark.parametrize(
    ("definitions", "message"),
    [
        ('<xacro:include filename="$(find lost)/a.xacro"/>', "Put the package lost beside"),
        ('<xacro:property name="half" value="$(arg size)"/>', "size.*NAME:=VALUE"),
    ],
)
def test_what_xacro_lacks_is_named(package, definitions, message):
    with pytest.raises(InputError, match=message):
        simulate(package, as_xacro(definitions))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('effort="10"', 'effort="0"', "shoulder: the effort or velocity"),
        (' velocity="2"', "", "shoulder: the effort or velocity"),
        (LIMIT, "", "shoulder: <limit> is missing"),
        ('lower="-1" upper="1"', "", "shoulder: .*no room to move"),
        ('upper="1"', 'upper="0.1"', "shoulder: home_deg is outside .* -57 to 6 degrees"),
        ('upper="1"', 'upper="pi"', "shoulder: .*not a number"),
        ("MESH", "package://lost/base.stl", "package://lost/base.stl. Put the package lost"),
        ("MESH", "package://arm/meshes/bass.stl", "bass.stl. Check their names"),
        ("MESH", "../package.xml", "Export it as STL"),
        ('<child link="upper"', '<child link="uper"', 'child of joint "shoulder" is "uper"'),
        ("<gazebo>", '<link name="camera"/><gazebo>', "one link without a parent, but has: base, camera"),
        ("<gazebo>", '<link name="upper"/><gazebo>', 'two of the link "upper"'),
        ("</joint>", "", "not valid XML.*line"),
    ],
)
def test_a_fault_is_named(package, old, new, message):
    with pytest.raises(InputError, match=f"arm.urdf.*{message}"):
        simulate(package, URDF.replace(old, new).replace("MESH", "../meshes/base.stl"))
