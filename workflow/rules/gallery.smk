rule build_gallery:
    """The gallery, the checks and the manifest. A run that does not get as far as this writes them as it ends."""
    input:
        plan.gallery_inputs,
    output:
        page=plan.path(plan.folder.gallery),
        checks=report(plan.path(plan.folder.checks), caption="../report/checks.rst", category="Checks"),
        manifest=plan.path(plan.folder.manifest),
        record=plan.path(plan.folder.gallery_record),
    log:
        plan.path(plan.folder.gallery_log),
    localrule: True
    run:
        plan.run_gallery()


rule verify_checks:
    """Fails on a missed expectation or a mistake in a caption. The gallery stays to show it."""
    input:
        plan.verification_inputs,
    output:
        plan.path(plan.folder.checks_passed),
    log:
        plan.path(plan.folder.checks_log),
    localrule: True
    run:
        plan.verify()
