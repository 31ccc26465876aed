"""The vectors that studies share: Parquet files of rows that are known by a hash of their content."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from mlcbench.data.features import take_rows
from mlcbench.data.store import write_rows
from mlcbench.paths import sha256_of
from mlcbench.preprocess.encoders.pretrained import name_and_revision
from mlcbench.preprocess.encoders.step import Encodable, Encoder, Vectors, digests_of, read_vectors

FILE_ROWS = {"text": 1024, "image": 128}  # what an interruption can cost: some seconds of a CPU


def encode_once(
    encoder: Encoder, batches: Iterable[Encodable], store: Path, target: Path, device: str
) -> int:
    """Write the vectors of all rows to `target`, and give the number that the folder `store` did not hold."""
    columns = [(column, digests_of(column)) for column in batches]
    wanted = [*dict.fromkeys(digest for _, digests in columns for digest in digests)]
    vectors = _found_in(store, set(wanted))
    held = len(vectors)
    for column, digests in columns:
        new = [*{digest: row for row, digest in enumerate(digests) if digest not in vectors}.values()]
        if isinstance(column, list):  # texts of one length are encoded together
            new.sort(key=[*map(len, column)].__getitem__)
        for start in range(0, len(new), FILE_ROWS[encoder.form]):
            rows = new[start : start + FILE_ROWS[encoder.form]]
            keys, X = (
                [digests[row] for row in rows],
                encoder.encode(take_rows(column, np.array(rows)), device),
            )
            write_rows(scratch := store / f".{uuid4()}", [{"digest": keys, "X": X}])
            scratch.replace(store / f"{sha256_of(scratch)}.parquet")
            vectors.update(zip(keys, X, strict=True))
            print(f"{len(vectors):,} of {len(wanted):,} distinct rows", flush=True)
    blocks = {"digest": wanted, "X": np.array([vectors[digest] for digest in wanted])}
    write_rows(target, [blocks], form=encoder.form, revision=name_and_revision(encoder.model)[1])
    return len(wanted) - held


def _found_in(store: Path, wanted: set[str]) -> Vectors:
    """A file is named after its hash, so a damaged one is passed over."""
    vectors: Vectors = {}
    for file in sorted(store.glob("[!.]*.parquet")):
        with suppress(OSError, ValueError, KeyError, pa.ArrowException):
            held = wanted.intersection(pq.ParquetFile(file).read(["digest"], False)["digest"].to_pylist())
            if held and sha256_of(file) == file.stem:
                vectors.update((digest, row) for digest, row in read_vectors(file).items() if digest in held)
    return vectors
