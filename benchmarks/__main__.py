"""`python -m benchmarks [NAME ...]` runs benchmarks/bench_NAME.py on one thread and prints a table."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Unavailable, use_one_thread


def main(names: list[str]) -> int:
    use_one_thread()
    every = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(every):
        sys.exit(f"unknown benchmark {', '.join(unknown)}; choose from: {', '.join(every)}")
    missed = False
    print("| What | mlcbench | Peer | Its cost | Ratio | Target | Note |\n|---|---|---|---|---|---|---|")
    for name in names or every:
        try:
            for row in import_module(f"benchmarks.bench_{name}").run():
                short = row.target is not None and row.ratio < row.target
                missed |= short
                target = "" if row.target is None else f"{row.target:.3g}x" + (" MISSED" if short else "")
                ours, peer = (f"{cost:,.4g} {row.unit}" for cost in (row.ours, row.peer))
                cells = row.what, ours, row.peer_name, peer, f"{row.ratio:.2f}x", target, row.note
                print(f"| {' | '.join(cells)} |", flush=True)
        except (Unavailable, ModuleNotFoundError) as reason:
            print(f"| {name} | | | | | | not run: {reason} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
