"""Many fits of one model: sweeps, calibration and power."""
