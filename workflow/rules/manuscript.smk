for stage, rule_name in [("manuscript", "write_citable_results"), ("methods", "write_methods"), ("word", "write_word")]:
    for suffixes in plan.formats(stage).values():

        rule:
            """Numbers and floats to cite, a model's methods, or a Word file."""
            name:
                rule_name
            input:
                plan.inputs(stage),
            output:
                [plan.result(stage, suffix) for suffix in suffixes],
                plan.record(stage),
            log:
                plan.log(stage),
            wildcard_constraints:
                name=plan.names(stage),
            localrule: True
            params:
                stage=stage,
            run:
                plan.run(params.stage, wildcards.name)
