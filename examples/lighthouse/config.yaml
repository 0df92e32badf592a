# A lighthouse stands out at sea and flashes in random directions. From where the flashes hit a
# straight shore, where is it? Run `bayesfig run` in this folder.
title: The lighthouse

data:
  flashes:
    distribution: cauchy(1, 2)  # a lighthouse 1 km along the shore and 2 km out
    size: 60
    column: position

models:
  by_grid: &lighthouse
    kind: custom
    file: lighthouse.py
    data: flashes
    vectorized: true
    parameters:
      along: normal(0, 10)  # a prior, which is added to the file's density
      out: [0, 10]          # or bounds alone
    method: grid
    labels: {along: Along the shore (km), out: Out to sea (km)}
  by_emcee: {<<: *lighthouse, method: emcee}

figures:
  where: {kind: pairs, model: by_grid}
  distance: {kind: posterior, model: by_emcee, parameter: out}
  map: {kind: python, file: map.py, model: by_grid, data: flashes, xlim: [-8, 10]}
