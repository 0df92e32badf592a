rule build_gallery:
    """The gallery, the checks and the manifest."""
    input:
        plan.inputs("gallery"),
    output:
        page="results/index.html",
        checks=report("results/checks.csv", caption="../report/checks.rst", category="Checks"),
        manifest="results/SHA256SUMS",
        verdict="results/provenance/gallery.json",
    log:
        "results/logs/gallery/index.log",
    localrule: True
    run:
        plan.run("gallery")


rule verify_checks:
    """Fails on a missed expectation. It is a job of its own so that the gallery stays to show the miss."""
    input:
        rules.build_gallery.output.verdict,
    output:
        touch("results/logs/checks.passed"),
    log:
        "results/logs/checks.log",
    localrule: True
    run:
        plan.verify()
