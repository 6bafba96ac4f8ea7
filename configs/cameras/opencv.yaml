%YAML:1.0
---
# A camera as cv::FileStorage writes it; its XML and JSON forms work too.
# The numbers are an example: calibrate your own.
image_width: 1280
image_height: 720
camera_matrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 9.184e+02, 0., 6.412e+02, 0., 9.177e+02, 3.586e+02, 0., 0., 1. ]
distortion_coefficients: !!opencv-matrix
   rows: 5
   cols: 1
   dt: d
   data: [ -2.81e-01, 9.4e-02, 4.0e-04, -2.0e-04, 0. ]
