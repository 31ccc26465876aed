import io
import pickle
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from mlcbench.data.checks import as_features
from mlcbench.data.copies import find_copies
from mlcbench.data.features import Views, kind_of, stack_rows, take_rows
from mlcbench.data.images import Images
from mlcbench.data.store import RowFile, write_rows
from mlcbench.errors import InputError


def saved(picture, format_="PNG", **options):
    picture.save(stream := io.BytesIO(), format_, **options)
    return stream.getvalue()


def noise(seed, side=16):
    return Image.fromarray(np.random.default_rng(seed).integers(256, size=(side, side, 3), dtype=np.uint8))


def palette():
    picture = Image.new("P", (4, 4), 1)
    picture.putpalette([0, 0, 0, 10, 200, 30])
    return picture


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (saved(Image.new("L", (4, 4), 90)), (90, 90, 90)),
        (saved(Image.new("1", (4, 4), 1)), (255, 255, 255)),
        (saved(palette()), (10, 200, 30)),
        (saved(palette(), "GIF"), (10, 200, 30)),
        (saved(palette(), transparency=1), (255, 255, 255)),
        (saved(Image.new("RGBA", (4, 4), (255, 0, 0, 128))), (255, 127, 127)),
        (saved(Image.new("LA", (4, 4), (0, 0))), (255, 255, 255)),
        (saved(Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "JPEG"), (255, 0, 0)),
        (saved(Image.new("I;16", (4, 4), 257 * 90)), (90, 90, 90)),
        (saved(Image.fromarray(np.full((4, 4), 257 * 90, ">u2")), "TIFF"), (90, 90, 90)),
        (saved(Image.new("F", (4, 4), 0.2), "TIFF"), (51, 51, 51)),
        (saved(Image.new("I", (4, 4), 90), "TIFF"), (90, 90, 90)),
    ],
    ids=range(12),
)
def test_every_mode_gives_the_colour_that_a_viewer_shows(content, colour):
    picture = Images.of([content]).open(0)
    assert picture.mode == "RGB"
    np.testing.assert_allclose(picture.getpixel((1, 1)), colour, atol=1)


@pytest.mark.parametrize("format_", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_a_picture_is_turned_upright(format_):
    lying, exif = Image.new("RGB", (64, 32), "black"), Image.Exif()
    lying.paste("white", (0, 0, 32, 32))
    exif[0x0112] = 6  # its left edge is the top
    picture = Images.of([saved(lying, format_, exif=exif)]).open(0)
    assert picture.size == (32, 64)
    assert picture.getpixel((16, 8))[0] > 240 > 15 > picture.getpixel((16, 56))[0]


def test_a_jpeg_is_decoded_no_larger_than_needed():
    images = Images.of([saved(Image.new("RGB", (1000, 800)), "JPEG")])
    assert [images.open(0, size).size for size in (None, 200, 201)] == [(1000, 800), (250, 200), (500, 400)]


def test_all_unusable_images_are_named_at_once(tmp_path):
    png, header = saved(noise(0)), b"IHDR" + struct.pack(">IIBBBBB", 10_000, 9_000, 8, 2, 0, 0, 0)
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    jpeg = saved(noise(0, 64), "JPEG")
    with pytest.raises(InputError) as raised:
        Images.of([png, tmp_path / "gone.png", jpeg[:-400], png[:400], b"<html>", huge, tmp_path, None])
    first, *lines = str(raised.value).splitlines()
    assert first == "7 of 8 images cannot be used:"
    causes = ["no such file", "cut short", "cut short", "no JPEG", "80,000,000 pixels", "folder", "empty"]
    for row, (line, cause) in enumerate(zip(lines, causes, strict=True), 2):
        assert f"row {row}:" in line
        assert cause in line


def test_a_jpeg_that_was_filled_up_with_zeros_is_cut_short():
    jpeg = saved(noise(0, 64), "JPEG")
    assert len(Images.of([jpeg + bytes(4000)])) == 1
    with pytest.raises(InputError, match="cut short"):
        Images.of([jpeg[:-400] + bytes(4000)])


def test_the_store_holds_the_same_bytes_wherever_the_files_lie(tmp_path):
    noise(1).save(tmp_path / "one.png")
    content = (tmp_path / "one.png").read_bytes()
    for name, first in ("path", tmp_path / "one.png"), ("bytes", content):
        X = Views({"photo": Images.of([first, noise(2)]), "words": ["a", ""]}, paired=True)
        write_rows(tmp_path / f"{name}.parquet", [{"X": take_rows(X, [1])}, {"X": X}])
        read = pickle.loads(pickle.dumps(RowFile(tmp_path / f"{name}.parquet").read()["X"]))
        assert kind_of(as_features(read)) == "views"
        images = stack_rows([read["photo"], Images.of([noise(3)])])[1:]
        assert [images.open(row).tobytes() for row in range(3)] == [noise(n).tobytes() for n in (1, 2, 3)]
    assert (tmp_path / "path.parquet").read_bytes() == (tmp_path / "bytes.parquet").read_bytes()


def test_a_file_that_changed_after_reading_is_not_taken_for_the_old_one(tmp_path):
    noise(1).save(tmp_path / "one.png")
    images = as_features([tmp_path / "one.png"])
    assert kind_of(images) == "images"
    noise(2).save(tmp_path / "one.png")
    with pytest.raises(InputError, match=r"one\.png changed after it was read"):
        images.open(0)


def test_rows_with_one_image_are_copies_whatever_their_captions():
    images, captions = Images.of(map(noise, [*range(12), 3, 3])), [f"caption {row}" for row in range(14)]
    assert find_copies(Views({"image": images, "text": captions})).tolist() == [*range(12), 3, 3]
    assert find_copies(Views({"image": images[:12], "text": ["one caption for all of them"] * 12})) is None
