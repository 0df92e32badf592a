"""The course builds, reproduces its known numbers, and still builds with other numbers."""

import shutil

import pytest
from helpers import ROOT

pytestmark = pytest.mark.slow

# Another number for each figure of the first five lessons.
CHANGES = {
    "updating.yaml": {
        "[0.001, 0.999]": "[0.2, 0.8]",
        "trials: 20": "trials: 30",
        "beta(100, 100)": "normal(0.4, 0.1)",
        "mu ~ normal(100, 15)": "mu ~ normal(70, 4)",
        "[2, 5, 3, 4, 3]": "[0, 0, 1]",
        "heads: [6, 2]": "heads: [8, 0]",
    },
    "summarising.yaml": {"successes: 3, trials: 3": "successes: 2, trials: 30", "trials: 9": "trials: 30"},
    "computing.yaml": {
        "successes: 6, trials: 9": "successes: 4, trials: 30",
        "[1, 2, 3, 4, 5, 6, 7]": str(list(range(1, 13))),
        "trials: 20": "trials: 300",
    },
    "regression.yaml": {
        "normal(0, 10)": "normal(0, 3)",
        "871, 1350]": "871, 800]",
        "truth: {a: 2}": "truth: {a: -1}",
        '"mu[drug]": 108': '"mu[drug]": 95',
        "[4.2, 11.5,": "[14.2, 21.5,",
        "[0, 2, 6, 10, 12, 16,": "[0, 0, 1, 2, 4, 7,",
        "[5, 16, 13, 2, 0,": "[0, 1, 3, 12, 20,",
    },
    "hierarchies.yaml": {"[28, 8, -3,": "[68, 8, -43,", "week: 4,": "week: -1,"},
}


@pytest.fixture
def course(folder):
    built = shutil.ignore_patterns("results", ".*")
    shutil.copytree(ROOT / "examples/course", folder.path, ignore=built, dirs_exist_ok=True)
    return folder


def test_every_number_of_the_course_is_reproduced(course):
    course.run()
    checks = course.csv("checks.csv")
    assert len(checks) > 40
    assert checks.loc[checks["status"] != "passed", "check"].tolist() == []
    # A check that is not pinned would fail a teacher's build as soon as a number is changed.
    assert checks.loc[checks["written_for"].isna(), "check"].tolist() == []


def test_the_first_lessons_work_with_other_numbers(course):
    for file, changes in CHANGES.items():
        for old, new in changes.items():
            course.edit(old, new, file)
    course.write("config.yaml", {"style": {"formats": ["svg"]}, "include": list(CHANGES)})
    course.run()
    assert set(course.csv("checks.csv")["status"]) == {"not applicable"}
    assert len(list(course.path.glob("results/figures/*.svg"))) == 23
    assert "undefined" not in (course / "results/index.html").read_text().partition("<script")[0]
