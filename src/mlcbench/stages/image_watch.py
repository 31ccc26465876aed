"""How the job that reads a data set comes to depend on its images, at the cost of a `stat` for each.

A file that is touched, moved or edited has that job run again. Its outputs hold only the images' digests, so
the later jobs run again only if some content has changed.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mlcbench.cache.fingerprints import Fingerprints, stamp
from mlcbench.cache.journal import CHANGED, JOURNAL, Journal
from mlcbench.data import pictures
from mlcbench.study.tasks import ImagePlace

SOUND = Path(".snakemake/mlcbench-sound-images")  # digests of those that need not be decoded again


@contextmanager
def watching_images(place: ImagePlace, folder: Path) -> Iterator[list[str]]:
    """Around the work of the job in `folder`, which adds the paths of the files that it rests on."""
    journal, now = Journal(folder / JOURNAL), Fingerprints([], {})
    listings = {f"listing:{path}": now.current(f"listing:{path}") for path in place.folders}
    journal.append(used={place.dependency: place.digest} | listings)
    started_ns = journal.path.stat().st_ctime_ns  # by the file system's clock
    with suppress(OSError):
        pictures.SOUND.update(SOUND.read_text().split())
    known, paths = set(pictures.SOUND), list[str]()
    try:
        yield paths
    finally:
        with suppress(OSError), SOUND.open("a") as memory:
            memory.write("".join(f"\n{digest}" for digest in pictures.SOUND - known))
    stored = [str(path) for path in folder.glob(".*.arrow")]
    (folder / ".images").write_bytes(b"\0".join(map(os.fsencode, [*dict.fromkeys(paths), *stored])))
    found = now.current(dependency := f"stamped:{folder / '.images'}")
    edited = any((stamp(path) or [0])[0] > started_ns for path in paths)
    journal.append(used={dependency: CHANGED if edited else found})
