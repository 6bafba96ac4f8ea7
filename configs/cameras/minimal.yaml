# The least that a camera file needs: the size of its pictures and its matrix, with no distortion.
image_width: 640
image_height: 480
camera_matrix:
  - [554.3, 0, 319.5]    # fx, 0, cx
  - [0, 554.3, 239.5]    # 0, fy, cy
  - [0, 0, 1]
# depth_unit: mm         # of its depth files: m, cm, mm, or metres a step, such as 1/5000
