rule figures:
    """Gather every result, test significance, judge the claims and write the report."""
    input:
        lambda wildcards: inputs_of(launch.figures),
    output:
        f"results/{launch.study}/report.html",
        f"results/{launch.study}/metrics.parquet",
        f"results/{launch.study}/runs.parquet",
        f"results/{launch.study}/claims.parquet",
        receipt=launch.figures["receipt"],
    log:
        LOGS + "/figures.log",
    resources:
        mem_mb=launch.figures["resources"]["mem_mb"],
        runtime=launch.figures["resources"]["runtime"],
    message:
        "figures and report"
    shell:
        EXECUTE
