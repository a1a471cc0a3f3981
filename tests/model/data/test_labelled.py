import csv
import gzip
import io
import json
import tracemalloc
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from model.data import labelled, public_sets
from model.data.labelled import read_labelled
from model.errors import BadInput, TooLarge
from model.files.label_table import read_label_table

TABLE = "file,label,writer\na.png,007,Zoë\nb.png,3,\n"
EXPECTED = [("a.png", "007", "Zoë"), ("b.png", "3", "")]
LINE = b'{"label": "7", "writer": "w", "strokes": [[[0, 0], [1, 2]]]}\n'


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def image_set(table=TABLE, folder=""):
    files = {"labels.csv": table, "a.png": b"A", "b.png": b"B"}
    return {folder + name: content for name, content in files.items()}


@pytest.mark.parametrize(
    "table",
    [
        TABLE.encode("utf-8-sig"),
        TABLE.encode("cp1252"),
        TABLE.replace(",", "\t").encode("utf-16"),
        TABLE.replace(",", ";").replace("\n", "\r\n").encode(),
        TABLE.replace("\n", "\r").encode(),
        ("sep=;\n" + TABLE.replace(",", ";")).encode(),
        ("My digits,,\n\n" + TABLE + ",,\n\n").encode(),
        TABLE.replace("file,label", " File , LABEL").replace(",007", ", 007 ").encode(),
        TABLE.replace("007", '"=""007"""').encode(),
        "writer,note,label,file\nZoë,x,007,a.png\n,,3,b.png".encode(),
    ],
)
def test_tables_as_spreadsheets_save_them(table):
    assert [row[1:4] for row in read_label_table(table)] == EXPECTED


cells = st.text('ab09é ,;"\n', min_size=1).filter(lambda text: text == text.strip())


@settings(derandomize=True)
@given(st.lists(st.tuples(cells, cells), max_size=5), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_writes_is_read_back(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("file", "label"), *rows])
    assert [(row.file, row.label) for row in read_label_table(text.getvalue().encode())] == rows


@pytest.mark.parametrize("folder", ["", "my set/"])
def test_a_zip_with_or_without_a_top_folder(folder):
    examples = read_labelled(zipped(image_set(folder=folder)))
    assert [(e.name, e.label, e.writer) for e in examples] == EXPECTED
    assert [e.image for e in examples] == [b"A", b"B"]


@pytest.mark.parametrize("stored", ["Zoë__".encode(), "Zoe\u0308_".encode(), b"Zo\x89___"])
def test_a_name_with_an_accent_as_linux_macos_and_windows_zip_it(stored):
    name = "Zoë" + "_" * stored.count(b"_")
    data = zipped({"labels.csv": f"file,label\n{name}.png,4", "XXXXXX.png": b"A"})
    assert [e.image for e in read_labelled(data.replace(b"XXXXXX", stored))] == [b"A"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (("7.0", "12.0"), ("7", "12")),
        (("7,0", "x"), ("7", "x")),
        (("7.0", "7.5"), ("7.0", "7.5")),
        (("7.00", "1.000"), ("7.00", "1.000")),
    ],
)
def test_whole_numbers_as_pandas_writes_them(written, meant):
    table = "file;label\na.png;{}\nb.png;{}".format(*written)
    assert tuple(e.label for e in read_labelled(zipped(image_set(table)))) == meant


@pytest.mark.parametrize("filler", [b"\n", b"\r", b","])
def test_a_table_of_nothing_is_refused_before_it_is_parsed(filler):
    data = zipped({"labels.csv": b"file,label\n" + filler * 8_000_000})
    tracemalloc.start()
    with pytest.raises(TooLarge, match=r"lines|cells"):
        read_labelled(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000_000


def test_a_folder_whose_table_was_written_on_windows(tmp_path):
    (tmp_path / "scans").mkdir()
    (tmp_path / "scans" / "a.png").write_bytes(b"A")
    (tmp_path / "Labels.csv").write_text("file,label\n.\\Scans\\A.PNG,4\n")
    assert [(e.label, e.image) for e in read_labelled(tmp_path)] == [("4", b"A")]


def test_a_table_cannot_name_a_file_outside_its_folder(tmp_path):
    (tmp_path / "set").mkdir()
    (tmp_path / "outside.png").write_bytes(b"A")
    for name in ("../outside.png", tmp_path / "outside.png"):
        (tmp_path / "set" / "labels.csv").write_text(f"file,label\n{name},1\n")
        with pytest.raises(BadInput, match="line 2: there is no file"):
            read_labelled(tmp_path / "set")


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: b"\xef\xbb\xbf" + data])
def test_strokes_as_json_lines(pack):
    first, second = read_labelled(pack(LINE + b"\r\n" + LINE.replace(b'"7"', b"4")))
    assert (first.label, first.writer, second.label) == ("7", "w", "4")
    assert first.strokes[0].tolist() == [[0, 0], [1, 2]]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no examples"),
        (zipped({"a.png": b"A"}), "no labels.csv"),
        (zipped(image_set("name,digit\na.png,1")), "columns file and label"),
        (zipped(image_set("file,label\na.png,\n")), "line 2: the label is missing"),
        (zipped(image_set("file,label\na.png,1,5\n")), "line 2: there are more cells"),
        (zipped(image_set())[:-30], "damaged"),
        (gzip.compress(LINE)[:-9], "damaged"),
        (LINE + b"{oops\n", "Line 2: this is not"),
        (LINE + b'{"label": "7"}', 'Line 2: .*"strokes"'),
        (LINE.replace(b"[1, 2]", b"[1, null]"), "Line 1: Stroke 1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_set_names_the_place_and_the_cause(data, cause):
    with pytest.raises(BadInput, match=cause):
        read_labelled(data)


def test_unpacking_is_bounded(monkeypatch):
    monkeypatch.setattr(labelled, "MAX_UNPACKED_BYTES", 10_000)
    repeated = image_set("file,label\n" + "a.png,1\n" * 20) | {"a.png": bytes(1000)}
    for data in (zipped(repeated), gzip.compress(LINE * 1000), gzip.compress(b"\n" * 1000)):
        with pytest.raises(TooLarge, match="unpacks to"):
            read_labelled(data)


def test_a_zip_with_any_byte_damaged_is_read_or_refused():
    whole, refused = zipped(image_set()), 0
    for place in range(len(whole)):
        for flip in (1, 8, 128):
            try:
                read_labelled(whole[:place] + bytes([whole[place] ^ flip]) + whole[place + 1 :])
            except BadInput:
                refused += 1
    assert refused > len(whole)


def test_packing_whose_size_cannot_be_bounded_is_refused():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("labels.csv", TABLE)
    with pytest.raises(BadInput, match="plain zip"):
        read_labelled(data.getvalue())


def test_a_lone_straight_stroke_in_a_public_set_counts_only_as_a_one(tmp_path):
    stem, corner = [[[0, 0], [1, 50], [0, 100]]], [[[0, 0], [60, 0], [25, 100]]]
    records = [("1", stem), ("4", stem), ("0", [[[5, 5]]]), ("/", stem), ("7", corner)]
    lines = (json.dumps({"label": label, "strokes": strokes}) for label, strokes in records)
    (tmp_path / "set.jsonl").write_text("\n".join(lines))
    assert [example.label for example in public_sets.read(tmp_path, "set.jsonl")] == ["1", "/", "7"]
