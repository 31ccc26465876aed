usage:
  mandatory-flags:
    desc: Install the package first with `pip install .`; the rules run in that environment.
    flags: []
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: false
