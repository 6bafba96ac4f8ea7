# For macOS and Windows, where pybullet has no wheel:   conda env create -f environment.yml
name: robot-stack
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pybullet
  - pip
  - pip:
      - --editable .
