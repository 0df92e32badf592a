"""Model declarations, and what each means for given data."""
