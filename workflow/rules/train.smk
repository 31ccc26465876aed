rule train:
    """Tune and fit one method; score the test or validation rows."""
    input:
        needs("train"),
    output:
        receipt=WORK + "/train/{job}/receipt.json",
    log:
        LOGS + "/train/{job}.log",
    group:
        planned("train", "group")
    priority: planned("train", "priority")
    threads: planned("train", "threads")
    resources:
        mem_mb=planned("train", "mem_mb"),
        runtime=planned("train", "runtime"),
        gpu=planned("train", "gpu"),
    message:
        "train {wildcards.job}"
    shell:
        EXECUTE
