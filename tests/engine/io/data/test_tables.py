import gzip

import numpy as np
import pytest
from own_files import IMAGES, LABELS, levels, names, noted, read, table

from lrbm.engine.errors import LabError
from lrbm.engine.io.data import built_in

ROWS = IMAGES.reshape(12, 16).tolist()
PIXELS = [f"pixel{n}" for n in range(16)]
FIRST = [[label, *row] for label, row in zip(LABELS, ROWS, strict=True)]
LAST = [[*row, label] for label, row in zip(LABELS, ROWS, strict=True)]
HEADED = [["label", *PIXELS], *FIRST]
FRACTIONS = [[f"{value / 255:.5f}" for value in row] for row in ROWS]

UNLABELLED = {
    "plain": table(ROWS),
    "header": table([PIXELS, *ROWS]),
    "letters as header": table(["abcdefghijklmnop", *ROWS]),
    "fractions": table(FRACTIONS),
    "decimal commas": table(FRACTIONS, ";").replace(".", ","),
    "quoted decimal commas": table([[f'"{cell}"'.replace(".", ",") for cell in row] for row in FRACTIONS]),
    "per cent": table([[f"{value / 2.55:.3f}%" for value in row] for row in ROWS]),
    "savetxt": "# my digits\n" + table([[f"{value:.18e}" for value in row] for row in ROWS], " "),
    "aligned": table([[f"{value:5}" for value in row] for row in ROWS], ""),
    "pandas without index": table([range(16), *ROWS]),
    "pandas with index": table([["", *range(16)], *([n, *row] for n, row in enumerate(ROWS))]),
    "R": table([[f'"V{n}"' for n in range(16)], *([f'"{n + 1}"', *row] for n, row in enumerate(ROWS))], " "),
    "file names": table([f"scan{n}.png", *row] for n, row in enumerate(ROWS)),
}
LABELLED = {
    "first": table(FIRST),
    "last": table(LAST),
    "header": table(HEADED),
    "header, last": table([[*PIXELS, "Class"], *LAST]),
    "header in German": table([["Ziffer", *PIXELS], *FIRST], ";"),
    "numbered header": table([[f"V{n}" for n in range(17)], *FIRST]),
    "Excel": "\ufeffsep=;\r\n" + table(HEADED, ";", "\r\n"),
    "tabs": table(HEADED, "\t"),
    "old Mac": table(HEADED, end="\r"),
    "spaces after commas": table(HEADED, ", "),
    "all quoted": table([f'"{cell}"' for cell in row] for row in HEADED),
    "title": table([["My digits", *[""] * 16], ["Exported", 2024], [], *HEADED]),
    "empty rows": table([*HEADED[:4], [], [""] * 17, *HEADED[4:], []]),
    "empty columns": table(["", *row, "", ""] for row in HEADED),
    "totals and a footnote": table([*HEADED, ["Total", *np.sum(ROWS, axis=0)], ["Source: our own scans"]]),
    "joined files": table([*HEADED[:6], HEADED[0], *HEADED[6:]]),
    "columns sorted by name": table(np.array(HEADED)[:, np.argsort(HEADED[0])]),
    "line break in a cell": table([[*HEADED[0], "note"], *([*row, '"faint,\nredo"'] for row in FIRST)]),
    "pixels in one cell": table([["label", "pixels"], *([row[0], " ".join(map(str, row[1:]))] for row in FIRST)]),
    "pixels in a list": table([["image", "label"], *([f'"{row[:-1]}"', row[-1]] for row in LAST)]),
    "id and label": table([["id", "label", *PIXELS], *([n + 100, *row] for n, row in enumerate(FIRST))]),
    "savetxt": table([[f"{value:.18e}" for value in row] for row in FIRST]),
    "exponents": table([[f"{row[0]:.0E}", *row[1:]] for row in FIRST]),
}


@pytest.mark.parametrize("form", UNLABELLED)
def test_a_table_without_labels(form):
    data = read({"digits.csv": UNLABELLED[form]})
    assert np.array_equal(levels(data), IMAGES)
    assert data.labels is None


@pytest.mark.parametrize("form", LABELLED)
def test_a_table_with_labels(form):
    data = read({"DIGITS.CSV": LABELLED[form]})
    assert np.array_equal(levels(data), IMAGES)
    assert names(data) == [str(label) for label in LABELS]


@pytest.mark.parametrize("end", [0, 784])
@pytest.mark.parametrize("binary", [False, True])
def test_the_label_is_found_at_either_end_of_real_digits(end, binary):
    images, labels = built_in("mnist").test[:60], built_in("mnist").test_labels[:60]
    rows = (images > 127).astype(int) if binary else images
    data = read({"mnist.csv.gz": gzip.compress(table(np.insert(rows.reshape(60, -1), end, labels, 1)).encode())})
    assert np.array_equal(levels(data), 255 * rows if binary else rows)
    assert names(data) == [str(label) for label in labels]


def test_a_label_that_could_be_at_either_end_is_asked_for():
    rows = np.random.default_rng(1).integers(0, 2, (20, 17))
    with pytest.raises(LabError, match="either end: give the label column"):
        read({"bits.csv": table(rows)})
    data = read({"bits.csv": table(rows)}, label_column="last")
    assert np.array_equal(data.images.reshape(20, 16), rows[:, :16])
    assert np.array_equal(data.labels, rows[:, 16])


def test_words_as_labels_stay_apart_in_any_encoding():
    text = table([["é", "è", "#"][n % 3], *row] for n, row in enumerate(ROWS))
    assert names(read({"a.csv": text}))[:3] == ["é", "è", "#"]
    assert len(read({"a.csv": text.encode("cp1252")}).classes) == 3


def test_labels_that_look_alike_are_pointed_out():
    data = read({"a.csv": table([["café", "cafe\u0301", "Café"][n % 3], *row] for n, row in enumerate(ROWS))})
    assert "'Café' and 'café' are taken as two classes." in data.notes


def test_rows_of_another_shape_need_it_given():
    text = table(row[:13] for row in FIRST)
    with pytest.raises(LabError, match="13 values, which is not a square: give the shape"):
        read({"a.csv": text})
    assert np.array_equal(levels(read({"a.csv": text}, shape="3x4")), IMAGES[:, :3])


def test_truth_values_are_pixels():
    assert np.array_equal(read({"a.csv": "TRUE;FALSE;FALSE;TRUE\n"}).images, [np.eye(2)])


def test_a_test_file_without_labels_is_the_test_part():
    data = read({"test.csv": table([PIXELS, *ROWS[:2]]), "train.csv": table(HEADED)})
    assert np.array_equal(np.rint(data.test * 255), IMAGES[:2])
    assert data.labels.tolist() == [*LABELS, -1, -1]


def with_cell(value, row=5):
    rows = [list(cells) for cells in HEADED]
    rows[row][3] = value
    return table(rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (with_cell("x"), "Line 6, column 4 of a.csv holds 'x', which is not a number"),
        (with_cell("#N/A", 1), "Line 2, column 4 of a.csv holds '#N/A'"),
        (with_cell("nan"), "Line 6, column 4 .* not a number"),
        (with_cell(""), "Line 6, column 4 of a.csv is empty"),
        (with_cell(300), "Line 6, column 4 of a.csv holds 300, outside 0–255"),
        (with_cell(-1), "holds -1, outside"),
        (with_cell("1,2"), "Line 6 of a.csv has 18 values, but the other rows have 17"),
        (table([*HEADED, FIRST[0][:9]]), "Line 14 of a.csv has 9 values"),
        (table([ROWS[0][:9], *ROWS]), "Line 1 of a.csv has 9 values"),
        (table([["n/a", *LAST[0][1:]], *LAST[1:]]), "first pixel of image 1 in a.csv is 'n/a'"),
        (with_cell('"7'), "quotation mark .* never closed"),
        (table(LABELS[:, None]), "one value a row"),
        (table([PIXELS]), "no rows of numbers"),
        (table(HEADED).encode("utf-16"), r"save it as CSV \(UTF-8\)"),
        ("", "a.csv is empty"),
    ],
    ids=lambda value: value[:30] if "\n" not in str(value) and isinstance(value, str) else "",
)
def test_a_fault_is_named_with_its_place(text, message):
    with pytest.raises(LabError, match=message):
        read({"a.csv": text})


@pytest.mark.parametrize("header", [[["", *range(17)]], []])
def test_the_first_column_is_the_one_after_the_row_numbers(header):
    data = read({"a.csv": table([*header, *np.c_[range(12), LABELS, IMAGES.reshape(12, 16)]])}, label_column="first")
    assert np.array_equal(levels(data), IMAGES)
    assert np.array_equal(data.labels, LABELS)


def test_labels_that_pandas_wrote_as_its_index_are_the_first_column():
    data = read({"a.csv": table([["", *range(16)], *np.c_[LABELS, IMAGES.reshape(12, 16)]])}, label_column="first")
    assert np.array_equal(data.labels, LABELS)


BITS = np.random.default_rng(2).random((200, 17)) < np.linspace(0.1, 0.9, 17)


@pytest.mark.parametrize("end", ["first", "last"])
@pytest.mark.parametrize("off", [0, -1])
def test_a_temperature_beside_spins_is_never_a_pixel(end, off):
    spins = np.where(BITS[:, :16], 1.0, off)
    files = {"ising.csv": table(np.insert(spins, 0 if end == "first" else 16, [1.5, 2.25] * 100, axis=1))}
    with pytest.raises(LabError, match="give the label column"):
        read(files)
    data = read(files, label_column=end)
    assert np.array_equal(data.images.reshape(200, 16), BITS[:, :16])
    assert data.classes == ("1.5", "2.25")
    assert noted(data, "−1 is off") == (off == -1)


def test_a_table_of_bits_is_not_cut_into_a_square_and_a_label():
    files = {"answers.csv": table([[f"q{n}" for n in range(17)], *BITS.astype(int)])}
    with pytest.raises(LabError, match="If there is none, give the shape 1x17"):
        read(files)
    assert np.array_equal(read(files, shape="1x17").images[:, 0], BITS)


def test_a_label_column_that_was_guessed_is_noted():
    assert noted(read({"a.csv": table(LAST)}), "The last column of a.csv is taken as the label")
    assert noted(read({"a.csv": LABELLED["header in German"]}), "Column 'ziffer' of a.csv is taken as the label")
    assert noted(read({"a.csv": LABELLED["line break in a cell"]}), "Left out column 'note'")
    assert read({"a.csv": table(LAST)}, label_column="last").notes == read({"a.csv": table(HEADED)}).notes == ()


def test_one_hot_labels_are_read_by_the_option_that_the_refusal_names():
    files = {"a.data": table(np.c_[ROWS, np.eye(3)[LABELS]], " ")}
    with pytest.raises(LabError, match="give the label column last:3"):
        read(files)
    data = read(files, label_column="last:3")
    assert np.array_equal(levels(data), IMAGES)
    assert np.array_equal(data.labels, LABELS)
    with pytest.raises(LabError, match=r"first 3 columns of a.data are not one-hot"):
        read(files, label_column="first:3")


def test_a_column_may_name_the_parts():
    uses = ["PublicTest"] * 3 + ["Training"] * 9
    data = read({"a.csv": table([["mood", *PIXELS, "Usage"], *([*r, u] for r, u in zip(FIRST, uses, strict=True))])})
    assert np.array_equal(np.rint(data.test * 255), IMAGES[:3])
    assert np.array_equal(data.labels, np.roll(LABELS, -3))
    assert noted(data, "The parts are taken from the column")


def test_arff_is_read_by_its_attributes():
    attributes = "".join(f"@ATTRIBUTE '{name}' real\n" for name in PIXELS)
    text = f"% scans\n@relation r\n{attributes}@attribute class {{0,1,2}}\n\n@DATA\n% rows\n{table(LAST)}%\n"
    data = read({"a.arff": text})
    assert np.array_equal(levels(data), IMAGES)
    assert np.array_equal(data.labels, LABELS)


@pytest.mark.parametrize(
    ("suffix", "other"), [("amat", "README.txt"), ("txt", "README.txt"), ("csv", "sample_submission.csv")]
)
def test_a_folder_of_tables_skips_what_is_no_data(suffix, other):
    data = read({f"a_train.{suffix}": table(ROWS[:9], " "), f"a_test.{suffix}": table(ROWS[9:], " "), other: "id,y"})
    assert np.array_equal(levels(data), IMAGES)
    assert (data.is_test.sum(), data.notes) == (3, (f"Skipped {other}.",))


@pytest.mark.parametrize(
    "labels", [LABELS[:, None], [["id", "label"], *enumerate(LABELS)], np.eye(3)[LABELS]], ids=["bare", "ids", "hot"]
)
def test_labels_may_have_a_table_of_their_own(labels):
    data = read({"x.csv": table(ROWS), "y.csv": table(labels)})
    assert np.array_equal(data.labels, LABELS)
    assert noted(data, "The labels are taken from y.csv")


def test_a_shape_reads_columns_and_colours_of_a_table():
    assert np.array_equal(levels(read({"a.csv": table(np.transpose(ROWS))}, shape=4)), IMAGES)
    assert np.array_equal(levels(read({"a.csv": table(np.c_[LABELS, ROWS, ROWS, ROWS])}, shape="3x4x4")), IMAGES)


def test_the_label_column_may_be_missing_from_the_test_file():
    data = read({"train.csv": table(FIRST[:9]), "test.csv": table(ROWS[9:])}, label_column="first")
    assert np.array_equal(levels(data), IMAGES)
    assert noted(data, "test.csv is read without labels")


def test_a_word_among_numbered_classes_is_pointed_out():
    data = read({"a.csv": table([HEADED[0], ["#N/A", *ROWS[0]], ["１", *ROWS[1]], *FIRST[2:]])})
    assert data.classes == ("0", "1", "2", "#N/A")
    assert noted(data, "the classes include '#N/A'")
