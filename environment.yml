# The libraries are listed once, in pyproject.toml, and pinned in constraints.txt.
name: bayesfig
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - make
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
