"""Log densities as the grid and emcee see them."""
