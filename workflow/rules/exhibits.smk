for variant, suffixes in plan.formats("figure").items():

    rule:
        """A figure in each format, and the numbers that it plots."""
        name:
            f"draw_figure{variant}"
        input:
            plan.inputs("figure"),
        output:
            report(
                f"results/figures/{{name}}.{suffixes[0]}",
                caption="../report/figure.rst",
                category=plan.category("figure"),
                labels={"name": "{name}"},
            ),
            expand("results/figures/{{name}}.{suffix}", suffix=suffixes[1:]),
            "results/provenance/figure/{name}.json",
        log:
            "results/logs/figure/{name}.log",
        wildcard_constraints:
            name=plan.matching("figure", suffixes=suffixes),
        localrule: True
        run:
            plan.run("figure", wildcards.name)


for variant, suffixes in plan.formats("table").items():

    rule:
        """A table in each format."""
        name:
            f"set_table{variant}"
        input:
            plan.inputs("table"),
        output:
            report(
                f"results/tables/{{name}}.{suffixes[0]}",
                caption="../report/table.rst",
                category=plan.category("table"),
                labels={"name": "{name}"},
            ),
            expand("results/tables/{{name}}.{suffix}", suffix=suffixes[1:]),
            "results/provenance/table/{name}.json",
        log:
            "results/logs/table/{name}.log",
        wildcard_constraints:
            name=plan.matching("table", suffixes=suffixes),
        localrule: True
        run:
            plan.run("table", wildcards.name)
