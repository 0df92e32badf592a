name: bayesfig-peers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - cmdstan
  - cmdstanpy
  - pip
  - pip: [arviz, bambi, h5netcdf, matplotlib, numpyro, nutpie]
