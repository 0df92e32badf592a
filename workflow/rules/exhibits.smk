for ending, suffixes in plan.formats("figure").items():

    rule:
        """A figure in each format, and the numbers that it plots."""
        name:
            f"draw_figure{ending}"
        input:
            plan.inputs("figure"),
        output:
            report(
                plan.result("figure", suffixes[0]),
                caption="../report/figure.rst",
                category=plan.category("figures"),
                labels={"name": "{name}", "type": "figure"},
            ),
            [plan.result("figure", suffix) for suffix in suffixes[1:]],
            plan.record("figure"),
        log:
            plan.log("figure"),
        wildcard_constraints:
            name=plan.names("figure", suffixes=suffixes),
        priority: plan.figure_priority
        localrule: True
        run:
            plan.run("figure", wildcards.name)


for ending, suffixes in plan.formats("table").items():

    rule:
        """A table in each format."""
        name:
            f"set_table{ending}"
        input:
            plan.inputs("table"),
        output:
            report(
                plan.result("table", suffixes[0]),
                caption="../report/table.rst",
                category=plan.category("tables"),
                labels={"name": "{name}", "type": "table"},
            ),
            [plan.result("table", suffix) for suffix in suffixes[1:]],
            plan.record("table"),
        log:
            plan.log("table"),
        wildcard_constraints:
            name=plan.names("table", suffixes=suffixes),
        localrule: True
        run:
            plan.run("table", wildcards.name)
