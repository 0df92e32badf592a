rule run_shard:
    """Some of the fits of a sweep or a calibration."""
    input:
        plan.inputs("shard"),
    output:
        "results/shards/{name}.json",
        "results/provenance/shard/{name}.json",
    log:
        "results/logs/shard/{name}.log",
    wildcard_constraints:
        name=plan.matching("shard"),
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
        "results/studies/{name}.csv",
        "results/provenance/study/{name}.json",
    log:
        "results/logs/study/{name}.log",
    wildcard_constraints:
        name=plan.matching("study"),
    localrule: True
    run:
        plan.run("study", wildcards.name)
