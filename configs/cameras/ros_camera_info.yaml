# A camera as ROS's camera_calibration writes it. The numbers are an example: calibrate your own.
# Use it with: robot-stack replay cup video.mp4 --camera THIS_FILE
image_width: 640
image_height: 480
camera_name: wrist
camera_matrix:                 # by rows, in pixels: fx 0 cx, 0 fy cy, 0 0 1
  rows: 3
  cols: 3
  data: [612.4, 0, 321.7, 0, 611.8, 238.9, 0, 0, 1]
distortion_model: plumb_bob    # or rational_polynomial, or equidistant for a fisheye
distortion_coefficients:       # k1 k2 p1 p2 k3; zeros if the pictures are already rectified
  rows: 1
  cols: 5
  data: [0.112, -0.243, 0.0011, -0.0007, 0.094]
