"""Table kinds, and the formats in which a table is written."""
