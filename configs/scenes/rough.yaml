# Poor sensors, and somebody who moves the cup:   robot-stack fetch "find a cup" --scene configs/scenes/rough.yaml
seed: 1
table: speckled           # wood, plain, chequered or speckled
light: {direction: [-0.5, 0.3, 0.8], colour: [255, 235, 205], brightness: 0.85}
sensors:
  depth_noise: 0.003      # metres, standard deviation of each pixel
  depth_holes: 0.05       # share of the depth image that is missing
  colour_noise: 5         # grey levels
  delay: 0.1              # seconds between capturing a frame and receiving it
  hand_eye_error: 0.005   # metres, in a random direction
  hand_eye_error_deg: 1
  joint_offset_deg: 0.1   # by which each encoder is off
push: {id: cup, by: 0.05, after: 0.3}     # metres, and seconds into the servo
objects:
  - {id: cup, generate: cup}
  - {id: bottle, generate: bottle}
  - {id: box, generate: box}
