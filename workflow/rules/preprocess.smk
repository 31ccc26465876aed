rule preprocess:
    """Read a data set into Parquet, split it, or fit PCA or a vocabulary on each fold's training rows."""
    input:
        needs("preprocess"),
    output:
        receipt=WORK + "/preprocess/{job}/receipt.json",
    log:
        LOGS + "/preprocess/{job}.log",
    group:
        planned("preprocess", "group")
    priority: planned("preprocess", "priority")
    threads: planned("preprocess", "threads")
    resources:
        mem_mb=planned("preprocess", "mem_mb"),
        runtime=planned("preprocess", "runtime"),
    message:
        "preprocess {wildcards.job}"
    shell:
        EXECUTE
