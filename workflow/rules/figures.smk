rule figures:
    """Gather every result, test significance, judge the claims and write the report."""
    input:
        lambda wildcards: inputs_of(schedule.figures),
    output:
        # With `update`, the former results stay if this job fails.
        **{name: path if name == "done" else update(path) for name, path in FIGURES.items()},
    log:
        LOGS + "/figures.log",
    resources:
        mem_mb=schedule.requests[schedule.figures].mem_mb,
        runtime=schedule.requests[schedule.figures].runtime,
    message:
        "figures and report"
    shell:
        EXECUTE
