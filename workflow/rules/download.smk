rule download:
    """Find a data set's raw files in a mirror folder, or fetch them. All studies share them."""
    output:
        done=DONE + "/download/{job}",
    log:
        LOGS + "/download/{job}.log",
    localrule: True
    priority: 100
    message:
        "download {wildcards.job}"
    shell:
        EXECUTE
