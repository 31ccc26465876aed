"""Which checks apply to a method, and running them all."""

from collections.abc import Callable

from mlcbench.contract import checks
from mlcbench.data.features import Kind
from mlcbench.methods.base import Method
from mlcbench.methods.factory import make_method

Check = Callable[[checks.Make, Kind], None]

FOR_EVERY_KIND = (checks.learns, checks.survives_awkward_data, checks.can_be_saved)
# Other kinds differ only in their preparation, which all methods share.
FOR_OWN_KINDS = (
    checks.is_repeatable,
    checks.scores_each_row_alone,
    checks.ranks_its_labels,
    checks.leaves_its_input_alone,
)


def quick_method(name: str) -> Method:
    """The method with the parameters that make it small."""
    method = make_method(name)
    return method.set_params(**method.quick)


def cases(name: str) -> list[tuple[Check, Kind]]:
    """Each check that applies to the method, with the kind of data to run it on."""
    method = make_method(name)
    found: list[tuple[Check, Kind]] = []
    for kind in method.takes:
        found += [(check, kind) for check in FOR_EVERY_KIND]
        if kind not in ("text", "mixed") or method.text_as != "tfidf" or kind == method.takes[0]:
            found += [(check, kind) for check in FOR_OWN_KINDS]
            found += [(checks.fits_a_single_label, kind)] if kind != "views" else []
    return found + ([(checks.stays_sparse, "sparse")] if "sparse" in method.takes else [])


def report_on(name: str) -> bool:
    """Print the outcome of each check. True if all passed."""
    failures = 0
    for check, kind in (applicable := cases(name)):
        try:
            check(lambda: quick_method(name), kind)
            print(f"ok      {check.__name__} ({kind})", flush=True)
        except Exception as error:
            failures += 1
            problem = " ".join(str(error).split())[:300]
            lines = f"FAILED  {check.__name__} ({kind})", check.__doc__, f"{type(error).__name__}: {problem}"
            print(*lines, sep="\n        ")
    print(f"{len(applicable) - failures} passed, {failures} failed")
    return not failures
