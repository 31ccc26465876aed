"""The options of a table, and of two tables as two views."""

from pydantic import StrictBool, StrictInt, StrictStr

from mlcbench.data.readers.options import Columns, OneColumn, Options, TwoViews


class _SharedOptions(Options):
    id: OneColumn | None = None
    group: OneColumn | None = None
    ignore: Columns = None
    separator: StrictStr | None = None
    unknown: StrictInt | None = None
    decimal: StrictStr | None = None
    delimiter: StrictStr | None = None
    encoding: StrictStr | None = None


class TableOptions(_SharedOptions):
    """docs/data.md explains each."""

    labels: StrictInt | Columns = None
    text: Columns = None
    features: Columns = None
    categorical: Columns = None
    date_format: StrictStr | None = None
    sheet: StrictStr | StrictInt | None = None
    header: StrictBool | StrictInt | None = None


class TwoViewsOptions(_SharedOptions):
    """docs/methods/bimodal.md explains each."""

    views: TwoViews
    labels: Columns = None
