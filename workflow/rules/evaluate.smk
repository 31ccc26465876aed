rule evaluate:
    """Apply the decision rule and compare with the test labels."""
    input:
        needs("evaluate"),
    output:
        receipt=WORK + "/evaluate/{job}/receipt.json",
    log:
        LOGS + "/evaluate/{job}.log",
    group:
        planned("evaluate", "group")
    priority: planned("evaluate", "priority")
    threads: planned("evaluate", "threads")
    resources:
        mem_mb=planned("evaluate", "mem_mb"),
        runtime=planned("evaluate", "runtime"),
    message:
        "evaluate {wildcards.job}"
    shell:
        EXECUTE
