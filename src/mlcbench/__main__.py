from mlcbench.cli import main

main()
