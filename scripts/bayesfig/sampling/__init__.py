"""Ways from a density to draws."""
