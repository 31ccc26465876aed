"""The largest inputs that are accepted. Each limit is far above what the catalogue's sets need."""

from mlcbench.errors import InputError

MAX_ROWS = 20_000_000
MAX_FEATURES = 20_000_000
MAX_LABELS = 5_000_000
MAX_DENSE_CELLS = 1_000_000_000  # rows x dense features, eight bytes each
MAX_SQUARE = 12_000  # the side of a dense square matrix that a method solves with: 1.2 GB
MAX_SHEET_CELLS = 5_000_000  # that a nearly empty spreadsheet may span
MAX_FILE_BYTES = 16 * 2**30  # once unpacked
MAX_PIXELS = 80_000_000  # of one image
MAX_IMAGE_BYTES = 512 * 2**20
# Packed data may grow to this allowance plus so many times its own size.
UNPACK_ALLOWANCE = 256 * 2**20
UNPACK_RATIO = 200


def check_size(where: object, rows: int, features: int = 0, labels: int = 0, *, dense: bool = False) -> None:
    """Refuse these dimensions of the file `where` before anything of their size is allocated.

    `dense` says that every cell of the features will be stored.
    """
    rows, features, labels = int(rows), int(features), int(labels)  # NumPy's integers would wrap around
    for count, limit, what in (
        (rows, MAX_ROWS, "rows"),
        (features, MAX_FEATURES, "features"),
        (labels, MAX_LABELS, "labels"),
        (rows * features * dense, MAX_DENSE_CELLS, "dense cells (rows x features)"),
    ):
        if count > limit:
            raise InputError(f"{where}: {count:,} {what} exceed the limit of {limit:,}")


def check_unpacked(where: object, unpacked: int, packed: int) -> None:
    """Refuse a file `where` whose `packed` bytes have given too many `unpacked` ones."""
    if unpacked > MAX_FILE_BYTES:
        raise InputError(f"{where}: its content exceeds the limit of {MAX_FILE_BYTES >> 30} GiB")
    if unpacked > UNPACK_ALLOWANCE + UNPACK_RATIO * packed:
        raise InputError(
            f"{where}: it unpacks to more than the limit of {UNPACK_ALLOWANCE >> 20} MiB plus {UNPACK_RATIO} "
            "times its packed size; if the file is genuine, store it uncompressed"
        )
