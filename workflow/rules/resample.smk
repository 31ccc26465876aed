rule resample:
    """Add or drop training rows."""
    input:
        needs("resample"),
    output:
        done=DONE + "/resample/{job}",
    log:
        LOGS + "/resample/{job}.log",
    group:
        group_of("resample")
    priority: requested("resample", "priority")
    threads: requested("resample", "threads")
    resources:
        mem_mb=requested("resample", "mem_mb"),
        runtime=requested("resample", "runtime"),
    message:
        "resample {wildcards.job}"
    shell:
        EXECUTE
