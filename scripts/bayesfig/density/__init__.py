"""Log densities: their bounds, their peaks, and grids over them."""
