rule train:
    """Tune and fit one method; score the test or validation rows."""
    input:
        needs("train"),
    output:
        done=DONE + "/train/{job}",
    log:
        LOGS + "/train/{job}.log",
    group:
        group_of("train")
    priority: requested("train", "priority")
    threads: requested("train", "threads")
    resources:
        mem_mb=requested("train", "mem_mb"),
        runtime=requested("train", "runtime"),
        gpu=requested("train", "gpu"),
        slurm_partition=partition_of("train"),
    message:
        "train {wildcards.job}"
    shell:
        EXECUTE
