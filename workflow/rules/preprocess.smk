rule preprocess:
    """Read a data set into Parquet, split or encode it, or fit PCA or a vocabulary on each fold's training rows."""
    input:
        needs("preprocess"),
    output:
        done=DONE + "/preprocess/{job}",
    log:
        LOGS + "/preprocess/{job}.log",
    group:
        group_of("preprocess")
    priority: requested("preprocess", "priority")
    threads: requested("preprocess", "threads")
    resources:
        mem_mb=requested("preprocess", "mem_mb"),
        runtime=requested("preprocess", "runtime"),
        gpu=requested("preprocess", "gpu"),
        slurm_partition=partition_of("preprocess"),
    message:
        "preprocess {wildcards.job}"
    shell:
        EXECUTE
