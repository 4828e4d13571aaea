import itertools

import numpy as np
import pytest

from engine import read_mask_files

MASK = [[0, 1, 1, 0], [1, 1, 0, 0], [0, 1, 1, 1]]
CLEAN = "0,1,1,0\n1,1,0,0\n0,1,1,1\n"


def read(text):
    return opened(text).stacks[0][0].tolist()


def opened(text):
    return read_mask_files([("room.csv", text.encode() if isinstance(text, str) else text)])


def spelt(hidden, visible, delimiter):
    return "\n".join(delimiter.join(visible if value else hidden for value in row) for row in MASK)


SAME = {
    "tabs": spelt("0", "1", "\t"),
    "spaces": spelt("0", "1", " "),
    "comma and space": spelt("0", "1", ", "),
    "spins": spelt("-1", "+1", ","),
    "booleans": spelt("FALSE", "True", ";"),
    "0 and 255": spelt("0", "255", ","),
    "French Excel": spelt("FAUX", "VRAI", ";"),
    "Russian Excel": spelt("ЛОЖЬ", "ИСТИНА", ";"),
    "blanks for 0": spelt("", "1", ","),
    "blanks for 0, tabs": spelt("", "1", "\t"),
    "blanks for 0, short rows": ",1,1\n1,1\n,1,1,1",
    "blanks for 0, pandas": ",0,1,2,3\n0,,1.0,1.0,\n1,1.0,1.0,,\n2,,1.0,1.0,1.0\n",
    "blanks for 0, title": "Hall,,,\n,,,\na,b,c,d\n" + spelt("", "TRUE", ","),
    "quoted": spelt('"0"', '"1"', ","),
    "decimal commas": spelt("0,0", "1,00", ";"),
    "decimal commas, spaces": spelt("0,0", "1,0", " "),
    "decimal commas, quoted": spelt('"0,0"', '"1,0"', ","),
    "MATLAB -ascii": spelt("   0.0000000e+00", "   1.0000000e+00", ""),
    "MATLAB -ascii -tabs": spelt("   0.0000000e+00\t", "   1.0000000e+00\t", ""),
    "Excel UTF-8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel Unicode text": spelt("0", "1", "\t").encode("utf-16"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "Windows title": ("Hörsaal 1, 2. Messung\n" + CLEAN).encode("cp1252"),
    "padded title": "Mask 1,,,\n,,,\na,b,c,d\n" + CLEAN + ",,,\n\n",
    "separator line": "sep=;\n" + spelt("0", "1", ";"),
    "comment": "# 3 4\n" + CLEAN,
    "comment like Octave's": "# name: hall\n" + CLEAN,
    "empty row": CLEAN.replace("\n", "\n\n", 1),
    "double spacing": CLEAN.replace("\n", "\r\r\n"),
    "from cell B2": ",,,,\n" + "".join(f",{line},\n" for line in CLEAN.split()),
    "numbered header": "1,2,3,4\n" + CLEAN,
    "named rows": "row,a,b,c,d\nr1,0,1,1,0\nr2,1,1,0,0\nr3,0,1,1,1",
    "R": '"V1" "V2" "V3" "V4"\n"1" 0 1 1 0\n"2" 1 1 0 0\n"3" 0 1 1 1',
    "printed by pandas": "   0  1  2  3\n0  0  1  1  0\n1  1  1  0  0\n2  0  1  1  1",
}


@pytest.mark.parametrize("name", SAME)
def test_text_as_people_save_it(name):
    assert read(SAME[name]) == MASK


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n \n", "empty"),
        ("a,b,c\n", "no row up to line 1"),
        (CLEAN + "0,1,1\n", "ragged: line 4"),
        ("0,1,1\n" + CLEAN, "ragged: line 1"),
        ("O,1,1\n" + CLEAN, "ragged: line 1"),
        ("x,1,1,0\n" + CLEAN, "line 1, column 1 holds 'x'"),
        ("0.2,0.4,0.6,0.8\n" + CLEAN, "line 1, column 1 holds '0.2'"),
        ("NA,NA,NA,NA\n" + CLEAN, "holds 'NA'"),
        (CLEAN + "0,,1,1\n", "line 4, column 2 is empty"),
        (CLEAN + "0,1,1,\n", "line 4, column 4 is empty"),
        (",1,1,\n,1,,\n,,1,\n", "blank cells seem to stand for 0"),
        (CLEAN + "0,255,1,1\n", "both 1 and 255"),
        (",1,1,0\n" + CLEAN, "line 1, column 1 is empty"),
        (CLEAN + "0,1,2,3\n", "holds '2'"),
        (CLEAN + "0,-1,1,1\n", "both 0 and -1"),
        ("0,1,2,3,4,5\n" + CLEAN, "heads 6 columns"),
        ("a,b,c,d,e\n" + CLEAN.replace("\n", ",\n"), "heads 5 columns"),
        ("#DIV/0!,1,1,0\n" + CLEAN, "holds '#DIV/0!'"),
        ("0,1,2\n" + CLEAN, "does not number the rows"),
        ("Mask one\n0 1\n1 1\n0 0\n", "labels such as pandas"),
        (CLEAN + "\n" + CLEAN, "one mask per file"),
        ("1,0\n0,0\n1,0\n", "decimal commas"),
        ("0,1\n1,1\n0,0\n", "labels such as pandas"),
        ("1\n" * 30_000, "lines"),
        ('"' + "1," * 100_000, "characters"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_name_their_cause(text, cause):
    with pytest.raises(ValueError, match=f"^room.csv: .*{cause}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "notes"),
    [
        (CLEAN + "\n\n", []),
        ("Hall,,,\n,,,\n" + CLEAN, []),
        (CLEAN.replace("\n", ",\n"), ["left out rows or columns with no values, for a mask of 3 × 4"]),
        (CLEAN.replace("\n", "\n,,,\n", 1), ["left out rows or columns with no values, for a mask of 3 × 4"]),
        (
            "a,b,c,d,remark\n" + CLEAN.replace("\n", ",checked\n"),
            ["left out rows or columns with no values, for a mask of 3 × 4"],
        ),
        ("1,,1\n,,\n1,1,\n", ["read blank cells as 0, in a mask of 3 × 3"]),
        ("a,b,c\n1,,\n1,1,\n", ["read blank cells as 0, in a mask of 2 × 3"]),
    ],
)
def test_empty_cells_are_never_passed_over_in_silence(text, notes):
    assert opened(text).notes == [f"room.csv: {note}" for note in notes]


@pytest.mark.parametrize(("header", "index"), list(itertools.product([False, True], repeat=2)))
@pytest.mark.parametrize("words", [("0", "1"), ("0.0", "1.0"), ("False", "True"), ("-1", "1")])
@pytest.mark.parametrize("delimiter", ",\t ")
def test_pandas_labels_are_never_read_as_antennas(header, index, words, delimiter):
    for rows, columns in itertools.product([1, 2, 3], repeat=2):
        for bits in itertools.islice(itertools.product([0, 1], repeat=rows * columns), 64):
            mask = np.reshape(bits, (rows, columns)).tolist()
            table = [[str(row)] * index + [words[bit] for bit in mask[row]] for row in range(rows)]
            labels = [[""] * index + [str(column) for column in range(columns)]] * header
            try:
                found = read("\n".join(delimiter.join(cells) for cells in labels + table))
            except ValueError:
                assert min(rows, columns) <= 2
                assert words[1] == "1" or delimiter == " "
            else:
                assert found == mask, labels + table
