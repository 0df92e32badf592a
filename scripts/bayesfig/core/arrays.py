"""Array types, and the seeded generators that fill them."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Generator = np.random.Generator

# Work on blocks of this many floats stays in a core's own cache, and is several times as fast.
CELLS_IN_CACHE = 32_768
LARGEST_KEPT_BYTES = 32_000_000


def generator(seed: int, *names: str | int) -> Generator:
    """Return a stream that depends on the seed and these names alone, so that adding a target changes no other."""
    digest = hashlib.sha256(repr((seed, *names)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def keep_freed_memory() -> None:
    """Have the C library keep the memory of temporary arrays, which it would otherwise hand back and fault in again.

    Once glibc has freed a mapped block of up to 32 MB, it takes smaller ones from its heap, and trims that less often
    (see M_MMAP_THRESHOLD in mallopt(3)). That can halve a sampler's time. The block is never touched, so it is free.
    """
    np.empty(LARGEST_KEPT_BYTES, np.uint8)


def row_sums(matrix: Array) -> Array:
    """Return the sums, (row,), of a (row, column) matrix. For short rows, this is much faster than `sum(axis=1)`."""
    return matrix @ np.ones(matrix.shape[1])


def row_products(first: Array, second: Array) -> Array:
    """Return the inner products, (row,), of the rows of two matrices. For short rows, this is faster than `vecdot`."""
    return np.einsum("ij,ij->i", first, second)


def spread(total: int, most: int) -> Array:
    """Return up to `most` evenly spaced indices below `total`."""
    count = min(total, most)
    return np.arange(count) * total // count


def some_draws(values: Array, most: int) -> Array:
    """Return up to `most` evenly spaced rows of a (draw, parameter) array, which is not copied if it has no more."""
    if len(values) <= most:
        return values
    return np.asfortranarray(values[spread(len(values), most)])


def subsample(total: int, most: int) -> Array:
    """Return up to `most` sorted indices below `total`, at random, but the same for any caller.

    Unlike `spread`, this is safe on periodic data.
    """
    if total <= most:
        return np.arange(total)
    chosen = generator(0, "rows").choice(total, most, replace=False)
    return np.sort(chosen)
