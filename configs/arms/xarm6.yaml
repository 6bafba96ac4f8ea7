# A UFACTORY xArm6 with its gripper:   robot-stack fetch "find a cup" --robot configs/arms/xarm6.yaml
# Metres and degrees. The base frame has x forward, y left and z up. The tool frame lies between the tips of the
# closed fingers, with z along them and y the direction in which they close.
name: xArm6
speed: 0.05                 # m/s of a real arm's tool, and the default; raise it once you trust the set-up

camera:                     # the hand-eye transform, tool_from_camera
  xyz: [0.065, 0, -0.075]
  rpy_deg: [0, 0, 90]
  nearest_depth: 0.07       # the camera measures nothing nearer

gripper:
  opening: 0.087
  finger_width: 0.032       # along the tool's x
  finger_thickness: 0.01    # along its y
  finger_length: 0.05       # from the tips to whatever an object would meet first
  body:                     # boxes, in the tool frame, that must not hit anything
    - {x: [-0.018, 0.018], y: [-0.086, 0.086], z: [-0.12, -0.055]}   # knuckles
    - {x: [-0.04, 0.04], y: [-0.052, 0.052], z: [-0.175, -0.07]}     # palm
    - {x: [0.04, 0.085], y: [-0.022, 0.022], z: [-0.105, -0.075]}    # camera

table: {x: [0.28, 0.54], y: [-0.42, 0.26], z: 0}        # where to search; its height and tilt are measured
tray: {x: [-0.14, 0.22], y: [0.28, 0.56], z: 0.003}     # where to deliver; z is its floor
# keep_out: [{x: [-1, -0.3], y: [-1, 1], z: [0, 1.5]}]  # boxes that no part of the arm or its load enters

simulation:                 # leave this out for a real arm
  urdf: xarm/xarm6_with_gripper.urdf      # beside this file, else in pybullet_data
  speed: 0.5                # takes the place of the speed above
  home_deg: {joint1: -11, joint2: -45, joint3: -68, joint4: 0, joint5: 98, joint6: 0}
  tool_link: xarm_gripper_base_link
  tool: {xyz: [0, 0, 0.174]}
  finger_joints:            # the first is driven; the others turn by this much for each unit of it
    drive_joint: 1
    left_finger_joint: 1
    left_inner_knuckle_joint: 1
    right_outer_knuckle_joint: 1
    right_finger_joint: 1
    right_inner_knuckle_joint: 1
  finger_closed: 0.85       # the driven joint's position, in the URDF's units
  finger_open: 0
  grip_force: 30            # newtons
