rule run_shard:
    """Some of the fits of a study."""
    input:
        plan.inputs("shard"),
    output:
        plan.result("shard", "json"),
        plan.record("shard"),
    log:
        plan.log("shard"),
    wildcard_constraints:
        name=plan.names("shard"),
    resources:
        mem_mb=plan.resource("shard", "mem_mb"),
        runtime=plan.resource("shard", "runtime"),
    run:
        plan.run("shard", wildcards.name)


rule collect_study:
    """All of a study's fits in one file."""
    input:
        plan.inputs("study"),
    output:
        plan.result("study", "csv"),
        plan.record("study"),
    log:
        plan.log("study"),
    wildcard_constraints:
        name=plan.names("study"),
    localrule: True
    run:
        plan.run("study", wildcards.name)
