"""Delimited text, as spreadsheets save it and people type it."""

import csv
import io
import random
import re
import unicodedata

import pytest
from loading import meaning, neighbours, read

from satreduct import resources
from satreduct.errors import InputError
from satreduct.reading.load import load


def rows_of(name):
    rows = list(csv.reader((resources.folder("data") / f"{name}.csv").read_text().splitlines()))
    return rows if len(rows) < 20 else rows[:1] + rows[1::12]


def write(rows, delimiter=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def commas(rows):
    return [[re.sub(r"^(\d+)\.(\d+)$", r"\1,\2", cell) for cell in row] for row in rows]


def typed(rows, between):
    return "".join(between.join(row) + "\n" for row in rows)


VARIANTS = {
    "semicolons": lambda rows: write(rows, ";"),
    "tabs": lambda rows: write(rows, "\t"),
    "bars": lambda rows: write(rows, "|"),
    "spaces": lambda rows: write(rows, " "),
    "aligned": lambda rows: typed([[f"  {cell:9}" for cell in row] for row in rows], " "),
    "decimal commas": lambda rows: write(commas(rows), ";"),
    "quoted decimal commas": lambda rows: write(commas(rows)),
    "all quoted": lambda rows: write(rows, quoting=csv.QUOTE_ALL),
    "single quotes": lambda rows: write(rows, quotechar="'"),
    "all in single quotes": lambda rows: write(rows, ";", quotechar="'", quoting=csv.QUOTE_ALL),
    "single quotes and spaces": lambda rows: write(rows, " ", quotechar="'"),
    "bare sets": lambda rows: typed(rows, ","),
    "spaces around": lambda rows: typed([[f' "{cell}" ' for cell in row] for row in rows], ","),
    "crlf": lambda rows: write(rows, lineterminator="\r\n"),
    "doubled cr": lambda rows: write(rows, lineterminator="\r\r\n"),
    "cr": lambda rows: write(rows, lineterminator="\r"),
    "no final newline": lambda rows: write(rows).strip(),
    "end-of-file mark": lambda rows: write(rows) + "\x1a",
    "bom": lambda rows: write(rows).encode("utf-8-sig"),
    "unicode text": lambda rows: write(rows, "\t", lineterminator="\r\n").encode("utf-16"),
    "blank rows": lambda rows: "\n" + write(rows).replace("\n", "\n  \n\n") + ",,,\n",
    "far down": lambda rows: "\n" * 500 + write(rows),
    "rows of spaces": lambda rows: write([*rows, [" "] * len(rows[0])]),
    "empty columns": lambda rows: write([["", *row, "", ""] for row in rows]),
    "trailing separator below": lambda rows: write(rows[:1] + [[*row, ""] for row in rows[1:]]),
    "trailing separator above": lambda rows: write([[*rows[0], ""], *rows[1:]]),
    "title": lambda rows: "Survey, spring 2024; final\n\n" + write(rows, ";"),
    "title above spaces": lambda rows: "A survey of the spring of 2024\n\n" + write(rows, " "),
    "padded title": lambda rows: write([["Survey"] + [""] * (len(rows[0]) - 1), *rows]),
    "export details": lambda rows: write([["Exported", "2024-01-02"], ["By", "me"], [], *rows]),
    "group names": lambda rows: write([["", "Features"] + [""] * (len(rows[0]) - 2), *rows]),
    "comments": lambda rows: "# made today, by me\n" + write(rows) + "# the end\n",
    "commented header": lambda rows: "# " + write(rows),
    "sep line": lambda rows: "sep=;\n" + write(rows, ";"),
    "fence": lambda rows: f"```csv\n{write(rows)}```\n",
    "markdown": lambda rows: typed(
        [["", *row, ""] for row in (rows[0], ["---"] * len(rows[0]), *rows[1:])], "|"
    ),
}


@pytest.mark.parametrize("name", ["houses", "near", "iris", "wine"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_variants_mean_the_same(name, variant):
    rows = rows_of(name)
    if name == "houses" and variant == "aligned":
        rows = [[cell.replace(" ", "_") for cell in row] for row in rows]
    assert meaning(read(VARIANTS[variant](rows), radius="20%")) == meaning(read(write(rows), radius="20%"))


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("Größe", "cp1252"),
        ("café", "cp1252"),
        ("размер дома", "utf-16"),
        ("颜色 👩‍🔧", "utf-8"),
        ("色の種類", "utf-8-sig"),
        *((word, "cp1252") for word in ("año", "cœur", "città", "decisão", "størrelse", "m²")),
    ],
)
def test_encodings(word, encoding):
    system = read(f"{word};class\n{word};yes\nx;no\n{word};no\n".encode(encoding), header=True)
    assert (system.coverings, neighbours(system)) == ((word,), [[0, 2], [1], [0, 2]])


def test_mixed_encodings_are_refused():
    with pytest.raises(InputError, match=r"only parts of the file are UTF-8.*--encoding"):
        read("a,class\ncafé,y\n".encode() + "café,n\n".encode("cp1252"))


def test_apostrophes_are_not_quotes():
    system = read("""a,b,class\n'80s,rockin',y\n'90s,5',n\nO'Neil,"x,'y',z",n\n""", ignore=0, decision="b")
    assert system.classes == ("5'", "rockin'", "x,'y',z")
    assert read("a,class\n1,'it''s'\n2,'it\\'s'\n3,it's\n4,'5\", x'\n").classes == ('5", x', "it's")


@pytest.mark.parametrize(
    "text",
    [
        "quality,v,class\ngood,1,a\npoor,2,b\ngood,3,a\npoor,5,b\naverage,4,a\n",
        "damage,v,class\nnone,1,a\nsome,2,b\nnone,3,a\nsome,5,b\ntotal,4,a\n",
        "doors,persons,class\n5more,more,a\n2,2,b\n3,4,a\n4,2,b\n2,4,a\n",
        "lead,zinc,class\n<5,<0.1,a\n7,2,b\n8,4,a\n9,2,b\n6,4,a\n",
        "country,2019,2020,2021\nA,1,2,3\nB,2,3,4\nC,4,5,6\n",
        "400,410,420,type\n.1,.2,.3,a\n.2,.3,.4,b\n.4,.5,.6,a\n",
        "# of rooms,face,mouth,class\n1,:-{,:-},y\n2,:-},:-{,n\n",
        "the size,the colour,class\nvery big,dark red,y\nvery small,dark blue,n\n",
        "dose 1 2 mg,class\nx 1 2 3,y\nx 1 2 4,n\n",
    ],
)
def test_a_clean_table_is_read_as_it_stands(text):
    rows = list(csv.reader(text.splitlines()))
    assert meaning(read(text)) == meaning(load(rows, header=True, decision=-1))


def test_a_header_with_few_names_is_no_title():
    system = read(",,,kind\n" + "u,v,w,y\nu,w,v,n\n" * 3, header=True, no_id=True)
    assert (system.coverings, len(system.objects)) == (("1", "2", "3"), 6)


def test_a_named_encoding():
    data = "a,class\nż,y\n".encode("cp1250").replace(b"a,", "ść,".encode("cp1250"))
    assert read(data, encoding="cp1250").coverings == ("ść",)
    with pytest.raises(InputError, match="line 1 is not utf-8"):
        read(data, encoding="utf-8")
    with pytest.raises(InputError, match="unknown encoding"):
        read(data, encoding="latin-99")


def test_texts_that_look_the_same_are_the_same():
    apart = unicodedata.normalize("NFD", "é")
    system = read(f"{apart},class\né a,y\n{apart}\u00a0a\0,n\n", decision="CLASS", radius=None)
    assert (system.coverings, neighbours(system)) == (("é",), [[0, 1], [0, 1]])


@pytest.mark.parametrize("name", ["houses", "iris", "wine"])
def test_a_missing_header(name, tmp_path):
    rows = rows_of(name)
    with pytest.raises(InputError, match=r"line 1 looks like data.*--no-header"):
        read(write(rows[1:]))
    (path := tmp_path / "table.DATA").write_text(write(rows[1:]))
    system = load(path, decision=-1)
    assert system.decision_name == str(len(rows[0])) and len(system.objects) == len(rows) - 1
    assert meaning(system) == meaning(read(write(rows[1:]), header=False))
    path.write_text(write(rows))
    with pytest.raises(InputError, match=r"looks like column names.*header=True"):
        load(path)
    assert meaning(load(path, header=True, decision=-1)) == meaning(read(write(rows)))


def test_headers_of_r_and_pandas():
    assert read('"a" "b"\n"p" 1 2\n"q" 1 3\n').objects == ("p", "q")
    system = read(",0,1,2,3\n0,5,5,6,6\n1,5,6,6,7\n")
    assert (system.objects, system.coverings) == (("0", "1"), ("0", "1", "2"))


def test_headers_that_resemble_their_columns():
    assert read("a,b,c,d\na,b,c,a\nb,a,c,d\na,a,b,d\n").coverings == ("a", "b", "c")
    assert read("f,g,h\n\nu,v,y\n" + "w,z,n\n" * 4).coverings == ("f", "g")


def test_numbers_between_spaces():
    assert read("1,5 2,5 y\n1,25 2 n\n", header=False).coverings == ("1", "2")
    assert read('18.0  8  307.0\t"a b"\n15.0  8  350.0\t"c"\n', header=False).classes == ("a b", "c")


def test_duplicate_names():
    with pytest.raises(InputError, match=r"columns 1 and 3 are both named 'a'.*--rename-duplicates"):
        read("a,b,a,class\n1,2,3,y\n")
    assert read("a,,a,class\n1,2,3,y\n", rename_duplicates=True).coverings == ("a", "2", "a.3")


BODY = "1,2,y\n3,4,n\n5,6,y\n7,8,n\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("a,b,class\n", "no rows below the header"),
        ("a,b,class\n1,2,y\n\n1,2\n", "line 4 has 2 cells, but the table has 3 columns"),
        ('a,b,class\n"x\ny",2,y\n1,2,3,n\n', "line 4 has 4 cells"),
        ('a,b,class\n1,2,y\n"3,4,n\n5,6,n\n', "line 3: a quote is opened and never closed"),
        ("a,b,class\n#1,2\n" + BODY, "line 2 has 2 cells"),
        ("1 2 5\n2 7\n", "--from hypergraph"),
        ("a,b,class\n0.5,2,3,y\n0.7,2,3,n\n", "line 2 has 4 cells"),
        ("a:b:class\n1:2:y\n", "--delimiter"),
        ("a,b,class\n1,2,?\n", "no row has a value"),
        ("a,b,class\ncm,kg,\n" + BODY, "line 2 is unlike.*'cm, kg'.*--skip-rows 2"),
        ("a,b,class\ncm,text,label\n1,u,y\n2,u,n\n3,v,y\n4,v,n\n", "line 2 is unlike"),
        ("a,b,class\nu,1,y\nu,2,n\nv,3,y\nv,4,n\nMean,2.5,y\n", "line 6 starts with 'Mean'"),
        ("1,2,3,y\n2,2,1,n\n1,3,3,y\n", "looks like data"),
        ("a,b,class\n" + BODY + "Total,20,\n", "line 6 starts with 'Total'"),
        ("a,b,class\n" + BODY + "a,b,class\n" + BODY, "line 6 repeats the header"),
        ("Size,,Outcome\nwidth,height,kind\n" + BODY, "line 2 is unlike.*--skip-rows 1,"),
        ("class,a,id\ny,1,p\nn,1,q\nn,2,r\n", "looks like the objects' names"),
        (b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x02\x03\xff\x01\x02", "cannot unpack"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
    ],
)
def test_messages(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_a_long_file_agrees_with_the_csv_module(quoting):
    """Many batches, cells that span lines, long shared prefixes, and enough values for hashes to collide."""
    rng = random.Random(1)
    kinds = [
        [f"v{k}" for k in range(9000)],
        ["x" * size + end for size in (6, 7, 8, 15, 16, 63, 64, 90) for end in "abé"],
        ["u", "v"] if quoting == csv.QUOTE_MINIMAL else ['5" disk', "p,q", "two\nlines", "two\n\nlines more"],
    ]
    rows = [[rng.choice(values) for values in kinds] for _ in range(60_000)]
    text = write([["a", "b", "c"], *rows], quoting=quoting)
    for column, cells in zip(read(text, no_decision=True).columns, zip(*rows, strict=True), strict=True):
        assert len(set(zip(column.codes.tolist(), cells, strict=True))) == len(set(cells)) == column.size
    with pytest.raises(InputError, match=f"line {text.count(chr(10)) + 1} has 2 cells"):
        read(text + "1,2\n")


def test_quoting_agrees_with_the_csv_module():
    rng = random.Random(2)
    cells = ["u", '"u"', '"u,v"', '"u""v"', 'u"v', '"u"v', '""', '"u\nv"', ' "u,v"', 'u"', '","']
    for _ in range(200):
        some = rng.sample(cells, 3)
        text = "a,b,c\n" + "".join(f"{rng.choice(some)},k,{rng.choice(some)}\n" for _ in range(5))
        rows = list(csv.reader(io.StringIO(text), skipinitialspace=True))
        options = {"header": True, "no_decision": True, "ignore_case": False}
        assert meaning(read(text, **options)) == meaning(load(rows, **options))


def test_thousands_of_columns():
    rows = [[f"g{c}" for c in range(3000)], *([(c * r) % 3 for c in range(3000)] for r in range(5))]
    assert neighbours(read(write(rows)), 2998) == [[0, 3], [1, 4], [2], [0, 3], [1, 4]]
