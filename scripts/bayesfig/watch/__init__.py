"""`bayesfig watch`: rebuilding at each save, and a gallery that follows."""
