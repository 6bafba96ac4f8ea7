# Where the servo should bring the camera:  robot-stack teach NAME --meshes DIR --goal configs/goals/side.yaml
# The camera looks at the object's origin, the point where its vertical axis meets its top.
distance: 0.35      # metres from that origin
elevation_deg: 40   # above the horizontal; 90 looks straight down
azimuth_deg: 0      # round the vertical from +X; at 0 a handle is on the right
roll_deg: 0         # about the line of sight
# For any other pose, give instead the four rows of a 4x4 `camera_from_object`.
