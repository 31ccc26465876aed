"""Preprocess: a pretrained model's vectors for a data set's texts or images, which every fold then shares."""

from pathlib import Path
from typing import cast

from mlcbench.data.features import Inputs, form_of
from mlcbench.preprocess.encoders.step import Encodable, Encoder
from mlcbench.preprocess.encoders.store import encode_once
from mlcbench.stages.stored import VECTORS, StoredData
from mlcbench.study.tasks import Encode


def run(task: Encode, folder: Path) -> None:
    """Write the vectors into `folder`, unless the data set has no column of the task's form."""
    if task.device != "cpu":
        from mlcbench.methods.neural.devices import find_device

        find_device(task.device)
    batches = (Inputs.of(batch["X"]) for batch in StoredData(task.data).features.batches())
    if columns := [one for X in batches for one in X.named.values() if form_of(one) == task.form]:
        encoder = Encoder(task.form, task.model)
        new = encode_once(
            encoder, cast(list[Encodable], columns), Path(task.store), folder / VECTORS, task.device
        )
        print(f"encoded {new:,} new rows with {encoder.model}")
