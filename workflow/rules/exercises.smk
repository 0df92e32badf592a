for rule_name, job in plan.student_jobs().items():

    rule:
        """One job of an exercise, for any student: data, a fit, a figure with or without its answers, or the sheet."""
        name:
            rule_name
        input:
            plan.student_inputs(job),
        output:
            [plan.path(path) for path in job.outputs],
        log:
            plan.path(job.log),
        wildcard_constraints:
            student="[^/]+",
        localrule: not job.resources
        resources:
            **plan.student_resources(job),
        params:
            job=plan.student_job(job),
        run:
            plan.run_by_id(params.job)
