from bayesfig.csv_output import write_csv
from bayesfig.steps.job import Job


def run(job: Job) -> None:
    write_csv(job.inputs.study_rows(job.name), job.output("csv"))
