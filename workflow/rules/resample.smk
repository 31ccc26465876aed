rule resample:
    """Add or drop training rows."""
    input:
        needs("resample"),
    output:
        receipt=WORK + "/resample/{job}/receipt.json",
    log:
        LOGS + "/resample/{job}.log",
    group:
        planned("resample", "group")
    priority: planned("resample", "priority")
    threads: planned("resample", "threads")
    resources:
        mem_mb=planned("resample", "mem_mb"),
        runtime=planned("resample", "runtime"),
    message:
        "resample {wildcards.job}"
    shell:
        EXECUTE
