# robot-stack fetch "bring me the red cup" --scene configs/scenes/kitchen.yaml
seed: 3                   # the same seed repeats the same run
objects:                  # each stands upright, at a random place within reach, unless xy is given
  - {id: red cup, generate: cup, colour: [200, 30, 30]}
  - {id: blue cup, generate: cup, colour: [30, 60, 200]}
  - {id: bottle, generate: bottle, look: labelled, xy: [0.62, -0.3], yaw_deg: 30}    # metres; x forward, y left
  - {id: can, generate: can, mass: 0.35}                                             # kg
  - {id: toy, generate: odd}
  # Your own, found relative to this file; scale: 0.001 for a mesh in millimetres, up: y for one with Y up.
  # - {id: mine, mesh: meshes/mine.obj}
