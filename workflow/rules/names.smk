# So that `snakemake NAME` builds whatever is declared under that name.
for target, files in plan.names.items():

    rule:
        name:
            target
        input:
            files,
