"""The step that writes a student's sheet and data file."""

from bayesfig.build.state import read_record
from bayesfig.build.steps.attempt import Attempt
from bayesfig.build.steps.wording import in_its_language
from bayesfig.core.csv_output import write_csv
from bayesfig.reports.exercises import pages


def run(attempt: Attempt) -> None:
    """Write the data as the models see them, and a page with the question, the figures and those data."""
    sheet = attempt.spec["sheet"]
    table = attempt.inputs.data(sheet["data"])
    frame = table.frame()
    write_csv(frame, attempt.output("csv"))

    pictures = []
    for name, suffix in sheet["figures"]:
        record = read_record(attempt.job.folder.provenance("handout", name))
        pictures.append(pages.Picture(f"{name}.{suffix}", record["inches"][0]))
    with in_its_language(attempt):
        page = pages.sheet(sheet["title"], sheet["student"], sheet["question"], pictures, frame, f"{attempt.name}.csv")
    attempt.write("html", page)
