"""An exercise's sheets, and its answer key."""
