"""Results for a manuscript: numbers and floats to cite by name, Word files, and the methods."""
