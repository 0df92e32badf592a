import numpy as np
import pytest
from bayesfig.core.errors import UserError
from bayesfig.data.preparation import Preparation
from bayesfig.data.table import Table
from bayesfig.exhibits.listing import Listing
from bayesfig.quantities.fit import BoundModel
from bayesfig.text.labels import plain
from helpers import _numbered, bind

RNG = np.random.default_rng(0)
DATA = {"y": RNG.poisson(2, 60), "x": RNG.uniform(1, 9, 60), "race": [1, 2, 3] * 20, "g": sorted("pqrs" * 15)}
NAMED = Preparation(
    labels={"y": "Visits", "x": "Age", "race": "Ethnicity", "g": "Clinic"},
    level_labels={"race": {1: "White", 2: "Black"}, "g": {"p": "Paris"}},
)


def bound(formula=None, **keys):
    if formula:
        keys["formula"] = formula
    return BoundModel("m", *bind(keys, DATA), NAMED.all_labels)


@pytest.mark.parametrize(
    "terms, name, label",
    [
        ("C(race)", "C(race)[T.2]", "Ethnicity: Black vs White"),
        ("C(race) * x", "C(race)[T.3]:x", "(Ethnicity: 3 vs White) × Age"),
        ("C(race) * x", "x", "Slope on Age, at Ethnicity = White"),
        ("center(x)", "center(x)", "Slope on Age, centred"),
        ("I(x ** 2)", "I(x ** 2)", "Age²"),
        ("0 + g", "g[p]", "Clinic = Paris"),
        ("C(race, contr.poly)", "C(race, contr.poly)[.Q]", "Ethnicity, degree 2"),
        ("(1|g)", "1|g[p]", "Clinic Paris, deviation"),
        ("s(x, k=4)", "sd(s(x))", "sd of spline of Age"),
    ],
)
def test_a_coefficient_is_named_from_its_columns_and_levels(terms, name, label):
    model = bound(f"y ~ {terms}")
    assert name in model.problem.names
    assert model.parameter_label(name) == label


@pytest.mark.parametrize("terms", ["bs(x, df=4)", "0 + bs(x, df=4, include_intercept=True)"])
def test_spline_weights_count_from_one(terms):
    model = bound(f"y ~ {terms}")
    assert list(map(model.member_label, model.problem.slopes)) == [f"Age, spline weight {k}" for k in (1, 2, 3, 4)]


def test_a_ratio_is_not_named_by_its_link():
    model = bound(["y ~ x", "hu ~ x"], family="hurdle_poisson")
    assert model.parameter_label("hu_x") == "logit(chance of a zero), Age"
    assert Listing.of(model, "", ["hu_x"], "ratio").whole_label("hu_x") == "Odds ratio for Age (chance of a zero)"


def test_one_label_serves_sets_vectors_and_the_diagram():
    model = bound(
        "y ~ C(race) + x + (1|g)", labels={"x": "Ageing", "1|g": "Offset"}, derived={"c": {"contrast": "race"}}
    )
    assert model.parameter_label("c[2 vs 1]") == "Difference in Visits for Ethnicity: Black vs White"
    assert model.parameter_label("1|g[p]") == "Offset, Paris"
    assert {"Visits", "Ageing, centred"} <= {node.meaning for node in model.notation().statements()}


def test_the_levels_of_statements_are_named():
    model = bound(kind="statements", statements=["y ~ poisson(mu[g])", "mu[g] ~ exponential(1)"])
    assert plain(model.parameter_label("mu[p]")) == "μ[Paris]"


def test_a_label_for_an_unknown_level_is_refused():
    with pytest.raises(UserError, match="unknown level '4'"):
        Preparation(level_labels={"race": {4: "Other"}}).check_labels(Table.of(_numbered(DATA)))


def test_a_note_quotes_parameters_by_their_labels():
    model = bound("y ~ bs(x, df=4, include_intercept=True) + center(x)", priors={"Intercept": "normal(0, 5)"})
    [note] = map(model.with_labels, model.problem.notes)
    assert "'Age, spline weight 1'" in note and "bs(" not in note
