rule evaluate:
    """Apply the decision rule and compare with the test labels."""
    input:
        needs("evaluate"),
    output:
        done=DONE + "/evaluate/{job}",
    log:
        LOGS + "/evaluate/{job}.log",
    group:
        group_of("evaluate")
    priority: requested("evaluate", "priority")
    threads: requested("evaluate", "threads")
    resources:
        mem_mb=requested("evaluate", "mem_mb"),
        runtime=requested("evaluate", "runtime"),
    message:
        "evaluate {wildcards.job}"
    shell:
        EXECUTE
