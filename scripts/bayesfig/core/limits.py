"""Sizes past which bayesfig refuses at once, rather than run for hours."""

from bayesfig.core.errors import UserError

FILE_BYTES = 2_000_000_000
ROWS = 5_000_000
DESIGN_CELLS = 200_000_000
PARAMETERS = 1_000
LEVELS = 100_000
GROUP_COLUMNS = 40
GROUP_EFFECTS = 1_000_000
EFFECTS_BY_SQUARED_COEFFICIENTS = 10_000_000_000
# A term with more levels than this, or more effects, is not refused: its effects are kept at fewer draws.
UNTHINNED_LEVELS = 1_000
UNTHINNED_EFFECTS = 4_000
CUSTOM_PARAMETERS = 30
STATEMENTS = 500
STATEMENT_PARAMETERS = 300_000
DRAWS = 1_000_000
METROPOLIS_STEPS = 200_000
TAUGHT_PARAMETERS = 100  # in a quadratic approximation or a demonstration chain
GRID_POINTS = 10_000_000
GARDEN_PATHS = 5_000
PANELS = 64
GRAPH_NODES = 40
GRAPH_EDGES = 120
FITS = 100_000
STUDENTS = 1_000  # in one exercise
PIXELS = 100_000_000
TABLE_ROWS = 1_000


def enforce(count: int, limit: int, what: str, *place: str | int) -> None:
    """Refuse a count that is past its limit. `what` names the things counted."""
    if count > limit:
        raise UserError(f"{count:,} {what} is past the limit of {limit:,}", *place)
