"""Many fits of one model: sweeps and calibration."""
