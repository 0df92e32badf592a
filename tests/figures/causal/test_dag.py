"""Causal graphs: reading them, laying them out, and the slopes beneath them."""

import re
from itertools import combinations

import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.figures.causal.graph import parse
from drawing import QUICK, data_set, draw, layer, wording
from matplotlib.patches import FancyArrowPatch

# Shrier and Platt (2008), "Reducing bias through directed acyclic graphs". It can be drawn without a crossing.
INJURY = """
Coach -> Team motivation, Fitness
Genetics -> Fitness, Fatigue, Tissue disorder
Team motivation -> Warm-up, Previous injury
Fitness -> Balance before, Fatigue
Balance before -> Warm-up -> Balance during -> Injury
Contact sport -> Previous injury, Balance during
Tissue disorder -> Fatigue, Tissue weakness
Fatigue -> Balance during, Injury
Tissue weakness -> Injury
"""


def arrows(page):
    return set(layer(page, "arrow")[["cause", "effect"]].itertuples(index=False, name=None))


def roles(page):
    return dict(layer(page, "node")[["name", "role"]].to_numpy())


def test_paths_run_either_way_and_commas_join_names():
    graph = parse("x <- z -> y; a, b-->x\n body mass → y; alone; z -> y")
    assert graph.edges == (("z", "x"), ("z", "y"), ("a", "x"), ("b", "x"), ("body mass", "y"))
    assert graph.nodes == ("x", "z", "y", "a", "b", "body mass", "alone")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"edges": "a -> b -> c -> a"}, "a cycle, a -> b -> c -> a"),
        ({"edges": "a -> a"}, "a cycle, a -> a"),
        ({"edges": "a <-> b"}, "common cause"),
        ({"edges": "a -> "}, "lacks a name"),
        ({"edges": "a => b"}, "is not a name"),
        ({"edges": " ; "}, "no nodes"),
        ({"edges": [f"n{number}" for number in range(41)]}, "40"),
        ({"edges": "a -> b", "adjusted": "c"}, "unknown node 'c'"),
        ({"edges": "a -> b", "adjusted": "a", "unobserved": "a"}, "cannot be adjusted for"),
        ({"edges": "a -> b", "positions": {"a": [0, 0]}}, "'b' has no position"),
        ({"edges": "a -> b", "xlim": [0, 1]}, "means nothing"),
        ({}, "needs `edges`"),
    ],
)
def test_a_faulty_graph_is_refused(folder, keys, message):
    with pytest.raises(UserError, match=re.escape(message)):
        draw(folder, {"f": {"kind": "dag"} | keys})


def test_no_arrow_crosses_another_or_passes_through_a_node(folder):
    in_a_row = {"edges": "a -> b -> c; a -> c", "positions": {"a": [0, 0], "b": [5, 0], "c": [10, 0]}}
    figures = {"auto": {"kind": "dag", "edges": INJURY, "adjusted": "Fitness"}, "own": {"kind": "dag"} | in_a_row}
    for page in draw(folder, figures).values():
        page.figure.draw_without_rendering()
        [ax] = page.figure.axes
        boxes = [text.get_bbox_patch().get_window_extent().padded(-1) for text in ax.texts]
        patches = [each for each in ax.patches if isinstance(each, FancyArrowPatch)]
        assert len(patches) == len(arrows(page)) > 0
        for patch in patches:
            patch.set_arrowstyle("-")
        paths = [ax.transData.transform_path(patch.get_path()) for patch in patches]
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        assert not any(one.intersects_path(other, filled=False) for one, other in combinations(paths, 2))
        for path in paths:
            [points] = path.to_polygons(closed_only=False)
            assert page.figure.bbox.count_contains(points) == len(points)
            # It may graze the boxes round the two nodes that it joins.
            passed = [box for box in boxes if path.intersects_bbox(box, filled=False)]
            assert all(box.padded(6).count_contains(points[[0, -1]]) for box in passed)


def test_statements_give_the_arrows_between_their_columns(folder):
    rng = np.random.default_rng(0)
    data = data_set(x=rng.normal(size=8), m=rng.normal(size=8), y=np.exp(rng.normal(size=8)), g=list("ab" * 4))
    statements = ["log(y) ~ normal(mu, 1)", "mu = a[g] + b * m + u[row]", "m ~ normal(b * x + u[row], 1)"]
    statements += ["u[row] ~ normal(0, 1)", "a[g] ~ normal(0, 1)", "b ~ normal(0, 1)"]
    models = {"m": {"kind": "statements", "data": "d", "statements": statements, "method": "quadratic"}}
    figures = {"columns": {"kind": "dag", "model": "m"}, "all": {"kind": "dag", "model": "m", "parameters": True}}
    pages = draw(folder, figures, models, data)
    between_columns = {("x", "m"), ("m", "y"), ("g", "y"), ("u", "m"), ("u", "y")}
    assert arrows(pages["columns"]) == between_columns
    assert arrows(pages["all"]) == between_columns | {("a", "y"), ("b", "y"), ("b", "m")}
    assert [name for name, role in roles(pages["columns"]).items() if role == "unobserved"] == ["u"]


def test_the_slopes_are_those_of_least_squares(folder):
    rng = np.random.default_rng(0)
    z = rng.normal(size=150)
    x = z + rng.normal(size=150)
    y = 2 * z - 0.5 * x + rng.normal(size=150)
    model = {"kind": "regression", "data": "d", "sampler": QUICK}
    models = {"one": model | {"formula": "y ~ x"}, "two": model | {"formula": "y ~ z + x"}}
    figure = {"kind": "dag", "edges": "y <- z -> x -> y", "models": ["one", "two"]}
    page = draw(folder, {"f": figure}, models, data_set(x=x, y=y, z=z))["f"]
    adjusted = np.linalg.lstsq(np.column_stack([x, z, np.ones(150)]), y)[0][0]
    # The sds are about 0.1, so this is five Monte Carlo errors.
    assert page.facts["before.median"] == pytest.approx(np.polyfit(x, y, 1)[0], abs=0.02)
    assert page.facts["after.median"] == pytest.approx(adjusted, abs=0.02)
    assert roles(page)["z"] == "adjusted"
    assert len(layer(page, "data")) == 150
    assert "given z" in wording(page)
    with pytest.raises(UserError, match="must add predictors"):
        draw(folder, {"f": figure | {"models": ["two", "one"]}}, models, data_set(x=x, y=y, z=z))
