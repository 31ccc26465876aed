"""`python -m mlcbench.study ARGUMENTS` is `snakemake ARGUMENTS`, with our view in place of its log."""

import io
import logging
import sys
from contextlib import redirect_stderr

from snakemake import cli
from snakemake.exceptions import print_exception

from mlcbench.study.view import CHATTER, LOGGER, View


def main() -> bool:
    """Whether the run succeeded."""
    logging.getLogger(LOGGER).addFilter(View())
    printed = io.StringIO()
    try:
        with redirect_stderr(printed):  # the parser names its profiles there, and not in the log
            parser, arguments = cli.parse_args(None)
    finally:
        sys.stderr.writelines(
            line for line in printed.getvalue().splitlines(True) if not line.startswith(CHATTER)
        )
    return cli.args_to_api(arguments, parser)


if __name__ == "__main__":
    try:
        sys.exit(0 if main() else 1)
    except Exception as error:
        print_exception(error)
        sys.exit(1)
