"""The simulated world: generated objects, a camera, a table and an arm, in pybullet."""
