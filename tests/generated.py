"""Projects whose names and counts are drawn at random, with a figure of every kind."""

import numpy as np
from drawing import QUICK

SYLLABLES = ["an", "ber", "cho", "dra", "el", "fin", "gus", "hal", "ir", "mon", "schaft", "ung", "wick"]


def names(rng, count):
    """Return distinct names of up to four words, some as long as German ones."""
    most_words = rng.integers(1, 5)
    most_syllables = rng.integers(2, 6)
    found = {}
    while len(found) < count:
        lengths = rng.integers(1, most_syllables + 1, rng.integers(1, most_words + 1))
        words = ["".join(rng.choice(SYLLABLES, length)) for length in lengths]
        found[" ".join(words).capitalize()] = None
    return list(found)


def lessons(rng):
    """Return a config whose models need no sampler, and the names that each figure must show."""
    suspects = names(rng, rng.integers(2, 9))
    ruled_out = suspects[: rng.integers(1, len(suspects))]
    levels = names(rng, rng.integers(2, 7))
    chance, x_label, y_label, title = names(rng, 4)
    tosses = " ".join(["H", "T", *rng.choice(["H", "T"], rng.integers(1, 16))])
    marbles = rng.choice(["blue", "white"], rng.integers(2, 4)).tolist()
    values = {"x": rng.normal(5e4, 1e4, 60).tolist(), "y": rng.normal(size=60).tolist(), "level": (levels * 30)[:60]}
    models = {
        "case": {"kind": "hypotheses", "possibilities": suspects, "evidence": [{"rule_out": x} for x in ruled_out]},
        "bag": {"kind": "hypotheses", "bag": {"size": int(rng.integers(2, 9))}, "evidence": [{"draw": marbles}]},
        "coin": {"kind": "proportion", "sequence": tosses, "success": "H", "labels": {"p": chance}},
    }
    histogram = {"kind": "histogram", "data": "d", "title": title}
    figures = {
        "reallocation": {"kind": "reallocation", "model": "case", "likelihood": bool(rng.integers(2))},
        "garden": {"kind": "garden", "model": "bag"},
        "updates": {"kind": "updates", "model": "coin", "layout": str(rng.choice(["overlay", "panels"]))},
        "likelihood": {"kind": "likelihood", "model": "coin", "against": "beta(2, 2)"},
        "binomial_family": {"kind": "binomial_family", "model": "coin"},
        "triptych": {"kind": "triptych", "model": "coin", "title": title},
        "histogram": histogram,
        "strip": {"kind": "strip", "data": "d", "column": "y", "group": "level"},
        "scatter": {"kind": "scatter", "data": "d", "x": "x", "y": "y", "by": "level"},
        "panels": {"kind": "panels", "panels": [histogram] * rng.integers(2, 6), "letters": True, "columns": 3},
    }
    nodes = {f"n{number}": name for number, name in enumerate(suspects[:8])}
    edges = [f"n{rng.integers(number)} -> n{number}" for number in range(1, len(nodes))]
    figures["dag"] = {"kind": "dag", "edges": edges, "labels": nodes, "unobserved": "n0"}
    data = {"d": {"values": values, "labels": {"x": x_label, "y": y_label}}}
    shown = {"reallocation": suspects, "scatter": levels, "strip": levels}
    return {"data": data, "models": models, "figures": figures}, shown


def research(rng):
    """Return a config with regressions and studies, and the names that each figure must show."""
    levels = names(rng, rng.integers(2, 13))
    sites = names(rng, rng.integers(4, 21))
    x_label, y_label, title = names(rng, 3)
    rows = 12 * len(sites)
    x = rng.normal(size=rows)
    site = np.arange(rows) % len(sites)
    y = x + rng.normal(size=len(sites))[site] + rng.normal(size=rows)
    values = {"x": x.tolist(), "y": y.tolist(), "site": [sites[index] for index in site]}
    values["level"] = rng.permutation((levels * rows)[:rows]).tolist()
    values["rating"] = np.digitize(y, [-1, 0, 1]).tolist()
    trials = {"y": rng.normal(size=len(sites)).tolist(), "se": [0.3] * len(sites), "site": sites}
    data = {
        "d": {"values": values, "labels": {"x": x_label, "y": y_label}},
        "trials": {"values": trials},
        "simulated": {"simulate": "known", "size": 40, "predictors": {"x": "normal(0, 1)"}},
    }
    regression = {"kind": "regression", "sampler": QUICK}
    coin = {"kind": "proportion", "successes": 3, "trials": 9, "prior": "beta(2, 2)", "labels": {"p": y_label}}
    power = {"truth": {"p": 0.7}, "goal": {"above": 0.5}, "sizes": [10, 40], "simulations": 100}
    priors = {"Intercept": "normal(0, 1)", "x": "normal(0, 1)", "sigma": "exponential(1)"}
    models = {
        "m": regression | {"data": "d", "formula": "y ~ x + level + (1|site)"},
        "meta": regression | {"data": "trials", "formula": "y ~ 1 + (1|site)", "se": "se"},
        "known": regression | {"data": "simulated", "formula": "y ~ x", "priors": priors, "labels": {"x": x_label}},
        "rated": regression | {"data": "d", "formula": "rating ~ x", "family": "ordinal"},
        "coin": coin,
        "sceptic": coin | {"prior": "beta(9, 9)"},
        "walker": coin | {"method": "metropolis", "draws": 500},
    }
    studies = {
        "sweep": {"kind": "sweep", "model": "coin", "vary": {"prior": ["beta(1, 1)", "beta(20, 20)", "beta(1, 9)"]}},
        "calibration": {"kind": "calibration", "model": "coin", "simulations": 50},
        "power": {"kind": "power", "model": "coin"} | power,
    }
    of_m = ["posterior", "forest", "pairs", "groups", "shrinkage", "diagram", "prior", "diagnostics"]
    figures = {kind: {"kind": kind, "model": "m"} for kind in of_m}
    figures["regression"] = {"kind": "regression", "model": "m", "x": "level", "title": title}
    figures["predictive"] = {"kind": "predictive", "model": "m", "by": "level"}
    figures["meta_analysis"] = {"kind": "meta_analysis", "model": "meta"}
    figures["truth"] = {"kind": "truth", "model": "known"}
    figures["violin"] = {"kind": "violin", "data": "d", "column": "y", "group": "level"}
    figures["overlay"] = {"kind": "overlay", "models": ["coin", "sceptic"], "labels": {"sceptic": title}, "prior": True}
    figures["latent"] = {"kind": "latent", "model": "rated", "by": "x"}
    figures["walk"] = {"kind": "walk", "model": "walker"}
    figures["savage_dickey"] = {"kind": "savage_dickey", "model": "coin", "value": 0.5}
    for kind in ("loss", "mixture", "sensitivity"):
        figures[kind] = {"kind": kind, "model": "coin"}
    shown = {"violin": levels, "regression": levels, "predictive": levels, "groups": sites, "shrinkage": sites}
    shown |= {"meta_analysis": sites, "forest": sorted(levels)[1:]}
    return {"data": data, "models": models, "studies": studies, "figures": figures}, shown
