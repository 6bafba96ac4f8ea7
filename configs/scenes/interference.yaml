# Things go wrong:   robot-stack fetch "find a cup" --scene configs/scenes/interference.yaml
misplaced: {table: -0.02, tilt_deg: 2}      # the table is not where the arm file says
sensors: {empty_gap: 0.0016}                # as a Franka hand reads when it holds nothing
obstacles:                                  # a wall cupboard, which the arm file does not declare
  - {x: [0.55, 0.9], y: [-0.6, 0.4], z: [0.55, 1.1]}
faults:
  - {kind: no_force}
  - {kind: hand_on_tray, when: grasp}       # so the fetch ends as `fault`, with the cup in the hand
objects:
  - {id: cup, generate: cup}
  - {id: can, generate: can}
