# The default arm: a Franka Panda with a small RGB-D camera on its hand. docs/arms.md explains each key.
name: Franka Panda

camera:
  xyz: [-0.06, 0, -0.07]    # on the side towards the base, which keeps the elbow and wrist off their limits
  rpy_deg: [15, 0, 90]      # tilted towards the fingertips, which it sees
  nearest_depth: 0.07

gripper:
  opening: 0.08
  finger_width: 0.02
  finger_thickness: 0.016
  finger_length: 0.046
  body:
    - {x: [-0.032, 0.032], y: [-0.104, 0.104], z: [-0.12, -0.046]}   # palm
    - {x: [-0.08, -0.032], y: [-0.022, 0.022], z: [-0.1, -0.07]}     # camera

table: {x: [0.36, 0.68], y: [-0.4, 0.28], z: 0}
tray: {x: [-0.04, 0.32], y: [0.38, 0.68], z: 0.003}

simulation:
  urdf: franka_panda/panda.urdf
  speed: 0.6
  home_deg:
    panda_joint1: -5
    panda_joint2: -70
    panda_joint3: 0
    panda_joint4: -137
    panda_joint5: 0
    panda_joint6: 80
    panda_joint7: 45
  tool_link: panda_hand
  tool: {xyz: [0, 0, 0.112]}
  finger_joints: {panda_finger_joint1: 1, panda_finger_joint2: 1}
  finger_closed: 0
  finger_open: 0.04
  grip_force: 40
