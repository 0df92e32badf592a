rule integrate_solved_model:
    """The evidence of a model that needs no sampling."""
    input:
        plan.inputs("evidence"),
    output:
        plan.result("evidence", "csv"),
        plan.record("evidence"),
    log:
        plan.log("evidence"),
    wildcard_constraints:
        name=plan.names("evidence", queued=False),
    localrule: True
    run:
        plan.run("evidence", wildcards.name)


rule integrate_model:
    """The evidence of a sampled model, by bridge sampling."""
    input:
        plan.inputs("evidence"),
    output:
        plan.result("evidence", "csv"),
        plan.record("evidence"),
    log:
        plan.log("evidence"),
    wildcard_constraints:
        name=plan.names("evidence", queued=True),
    resources:
        mem_mb=plan.resource("evidence", "mem_mb"),
        runtime=plan.resource("evidence", "runtime"),
    run:
        plan.run("evidence", wildcards.name)


rule evaluate_solved_model:
    """The log prior and log likelihood at the draws of a model that needs no sampling."""
    input:
        plan.inputs("densities"),
    output:
        plan.result("densities", "csv"),
        plan.record("densities"),
    log:
        plan.log("densities"),
    wildcard_constraints:
        name=plan.names("densities", queued=False),
    localrule: True
    run:
        plan.run("densities", wildcards.name)


rule evaluate_model:
    """The log prior and log likelihood at a sampled model's draws, for power-scaling."""
    input:
        plan.inputs("densities"),
    output:
        plan.result("densities", "csv"),
        plan.record("densities"),
    log:
        plan.log("densities"),
    wildcard_constraints:
        name=plan.names("densities", queued=True),
    resources:
        mem_mb=plan.resource("densities", "mem_mb"),
        runtime=plan.resource("densities", "runtime"),
    run:
        plan.run("densities", wildcards.name)
