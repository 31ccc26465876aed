"""The download and preprocess jobs of a study's data sets."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from mlcbench.cache.fingerprints import digest
from mlcbench.data.catalogue import Entry, dataset_entry, mirror_folders
from mlcbench.data.sources import Source, find_source
from mlcbench.errors import InputError, unknown_name
from mlcbench.report.facts import DatasetFacts, SplitFacts
from mlcbench.seeds import derive_seed
from mlcbench.study import tasks
from mlcbench.study.jobs import Jobs, Request
from mlcbench.study.settings import DatasetEntry, Split, Study
from mlcbench.study.tasks import Folder, FoldNumber
from mlcbench.validation import validated

if TYPE_CHECKING:
    from mlcbench.preprocess.splits import Split as SplitKeys

LARGE = Request(mem_mb=8000)
BYTES_PER_CELL = 20  # about what a file holds for each row and label
SMALL_MAGNITUDE = 5
CATALOGUE_OPTIONS = ("follow_hierarchy",)  # they change no row or label, so a catalogue's set takes them too


@dataclass(frozen=True)
class PlannedData:
    """A data set in Parquet, and the folds of each variant by its key."""

    name: str
    has_text: bool
    has_views: bool
    has_images: bool
    folder: Folder
    splits: dict[str, Folder]
    folds: list[FoldNumber]
    seed: int
    group_copies: bool
    magnitude: int  # the digits, at most 9, of its rows x labels, which may be a guess from its bytes

    @property
    def is_large(self) -> bool:
        """Whether its fits are worth spreading over the cores."""
        return self.magnitude > SMALL_MAGNITUDE


def plan_dataset(
    entry: DatasetEntry, study: Study, study_folder: Path, jobs: Jobs
) -> tuple[DatasetFacts, PlannedData | None]:
    """What the report says of a data set, and its jobs; none for an optional set whose files are absent."""
    options = entry.model_extra or {}
    listed = None if "path" in options or "views" in options else _listed(entry)
    about = listed or _about_own(entry)
    split, group_copies = _split_of(entry, study, about)
    variants = entry.variants.by_key()
    facts = DatasetFacts(
        split=validated(SplitFacts, split),
        variants=variants,
        ranked=entry.ranked,
        nature=entry.nature or about.nature,
        credit=about.credit if entry.credit is None else entry.credit,
        note=about.note if entry.note is None else entry.note,
        replaces_published=bool(about.format and about.split) and split["kind"] != about.split.get("kind"),
    )
    if listed:
        absent = [file.name for file in listed.files.values() if not listed.is_at_hand(file)]
        if entry.optional and absent:
            advice = f"Put {', '.join(absent)} in resources/{listed.name}/ or in a folder of MLCBENCH_DATA."
            return replace(facts, not_run=f"{advice} {facts.note}".strip()), None
        downloads, paths = plan_download(listed, jobs)
        source, files = replace(listed.source(paths, options), shape=listed.shape), []
    else:
        if entry.optional and isinstance(path := options.get("path"), str):
            places = (home / os.path.expanduser(path) for home in (study_folder, *mirror_folders()))
            if not (found := next(filter(os.path.exists, places), None)):
                advice = f"Put {path} beside the study, in resources/ or in a folder of MLCBENCH_DATA."
                return replace(facts, not_run=f"{advice} {facts.note}".strip()), None
            options = options if found == study_folder / path else options | {"path": str(found)}
        source, downloads = find_source(options, study_folder), []
        files = [jobs.declare(path) for path in source.files.values()]

    if column := split.get("column"):
        if "time" not in type(source.options).model_fields:
            raise InputError(f"a time split needs a table with a column of dates, not {source.format} data")
        source = replace(source, options=source.options.model_copy(update={"time": column}))

    image = getattr(source.options, "image", None)
    has_images = image is not None or getattr(source.options, "has_images", about.kind == "images")
    place = _image_place(entry.name, source, image, jobs) if has_images else None
    if image is not None:
        source = replace(source, options=source.options.model_copy(update={"image": ""}))
    read = tasks.Read(source=source, reader=source.reader, needs=downloads, files=files, images=place)
    data, seed = jobs.add(read, [entry.name, "read"], LARGE), derive_seed(study.seed, entry.name)
    splits = {
        key: jobs.add(
            tasks.Split(name=entry.name, data=data, split=split, variant=variant, seed=seed),
            [entry.name, key, "split"],
        )
        for key, variant in variants.items()
    }
    kind = getattr(source.options, "kind", about.kind)
    has_text = kind in ("text", "mixed") or bool(getattr(source.options, "text", None))
    has_views = kind == "views" or "views" in options
    folds = fold_numbers(facts.split)[: study.only.folds]
    cells = (about.shape.rows or 0) * (about.shape.labels or 0)
    size = cells or sum(os.path.getsize(file.path) for file in files) // BYTES_PER_CELL
    magnitude = min(len(str(size)), 9)
    if size > 0 and magnitude <= SMALL_MAGNITUDE and not has_images:
        jobs.small_data.add(data)
    return facts, PlannedData(
        entry.name, has_text, has_views, has_images, data, splits, folds, seed, group_copies, magnitude
    )


def _about_own(entry: DatasetEntry) -> Entry:
    """What is known of a user's files, or of a data set from Python. By default, a test part is tested."""
    options = entry.model_extra or {}
    if entry.catalogue and options.get("format") == "memory":
        return dataset_entry(entry.catalogue)
    has_test = options.get("test") or options.get("has_test")
    return Entry(name=entry.name, split={"kind": "given"} if has_test else {})


def _image_place(name: str, source: Source, image: str | None, jobs: Jobs) -> tasks.ImagePlace:
    homes = [str(path.absolute().parent) for path in source.files.values()]
    folders = [os.path.join(home, os.path.expanduser(image)) for home in homes] if image else []
    place = tasks.ImagePlace(
        f"place:{name}", digest(repr([image, homes])), image, [*filter(os.path.isdir, folders)]
    )
    jobs.fingerprints.environment = {**jobs.fingerprints.environment, place.dependency: place.digest}
    return place


def _split_of(entry: DatasetEntry, study: Study, about: Entry) -> tuple["SplitKeys", bool]:
    """The entry's split, the study's or the data set's own; and `OnFolds.group_copies`."""
    asked = [split for split in (entry.split, study.split) if split]
    group_copies = next((split.group_copies for split in asked if split.group_copies is not None), None)
    own = next((split for split in asked if split.model_fields_set != {"group_copies"}), None)
    keys = (own or validated(Split, about.split)).completed()
    is_published = not own and bool(about.split)  # such a protocol keeps its folds
    keys["group_copies"] = not is_published if group_copies is None else group_copies
    return keys, group_copies is not False


def fold_numbers(split: SplitFacts) -> list[FoldNumber]:
    """Every fold of every repeat."""
    return [FoldNumber(repeat, fold) for repeat in range(split.repeats) for fold in range(split.folds or 1)]


def plan_download(entry: Entry, jobs: Jobs) -> tuple[list[Folder], dict[str, Path]]:
    """The job that gets an entry's files, if it has any, and where each will be, by role."""
    if not entry.files:
        return [], {}
    # Without a published checksum, a file that the user supplies counts by its own.
    supplied = (entry.find_local(file) for file in entry.files.values() if not file.sha256)
    task = tasks.Download(
        entry=entry,
        checksums={file.name: file.sha256 for file in entry.files.values()},
        files=[jobs.declare(path) for path in supplied if path],
    )
    folder = jobs.add(task, [entry.name])
    return [folder], {role: Path(folder, file.name) for role, file in entry.files.items()}


def _listed(entry: DatasetEntry) -> Entry:
    for key in (key for key in entry.model_extra or {} if key not in CATALOGUE_OPTIONS):
        mistake = unknown_name("key", key, [*DatasetEntry.model_fields, *CATALOGUE_OPTIONS, "path"])
        raise InputError(f"{mistake} (a file of your own needs 'path')")
    return dataset_entry(entry.catalogue or entry.name)
