"""Figure kinds. Each reads saved draws and draws on a canvas."""
