rule download:
    """Find a data set's raw files in a mirror folder, or fetch them. All studies share them."""
    output:
        receipt="results/_data/{job}/receipt.json",
    log:
        "results/_data/{job}/download.log",
    localrule: True
    priority: 100
    message:
        "download {wildcards.job}"
    shell:
        EXECUTE
