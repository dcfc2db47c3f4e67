import bz2
import contextlib
import gzip
import io
import lzma
import random
import zipfile
from fractions import Fraction

import pytest

from conjcheck import InputError, evaluate, read_csv

VALUES = [Fraction(3, 2), Fraction(-1, 10), Fraction(9873, 8)]


@pytest.fixture
def read(tmp_path):
    def read(content, *columns, **options):
        path = tmp_path / "f.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_csv(path, columns, **options)

    return read


@pytest.mark.parametrize(
    ("content", "columns", "options"),
    [
        ("1.5\n-0.1\n1234.125", (), {}),
        ("\ufeff1.5\r\n-0.1\r\n1234.125\r\n\r\n  \r\n", (), {}),
        ("x\r1.5\r-.1\r1.234125E+03\r", (), {}),
        ('"x"\n"1.5"\n" \N{MINUS SIGN}0.1 "\n"1,234.125"\n', (), {}),
        ("x\n1,5\n-0,1\n1234,125\n", (), {}),
        ("1,5\n-0,1\n1.234,125\n", (), {"decimal": "comma"}),
        ("Report\n\nx\n1.5\n-0.1\n1234.125\n", (), {}),
        ("# made, by a script\nx\n1.5\n-0.1\n1234.125\n", (), {}),
        ("Report\nx\n1.5\n-0.1\n1234.125\n", ("x",), {}),
        ("Report\nx\n1.5\n-0.1\n1234.125\n", (), {"skip": 1}),
        ("x\n1.5\n\n-0.1\n1234.125\n", (), {"skip_empty": True}),
        ("2024\n1.5\n-0.1\n1234.125\n", (), {"header": True}),
        ("\ufeffReport, 2024;\r\n;\r\nid;X\r\na;1,5\r\n;\r\nb;-0,1\r\n\r\nc;1\xa0234,125\r\n;\r\n", ("x",), {}),
        ("Report;\nid;x\n1;1,5\n2;-0,1\n3;1234,125\n", ("2",), {}),
        ("sep=;\nid;x\n1;1,5\n2;-0,1\n3;1234,125\n", ("2",), {}),
        (",x,\n,1.5,\n,-0.1,\n,1234.125,\n", (), {}),
        ('x,note\n1.5,"a;\nb"\n-0.1\n1234.125,c\n', ("x",), {}),
        ("a\t1.5\nb\t-0.1\nc\t1234.125\n", ("2",), {}),
        (" 1   1.5\n 2  -0.1 \n10 1234.125\n", ("2",), {"delimiter": "space"}),
        ("Größe\n1.5\n-0.1\n1234.125\n".encode("cp1252"), (), {}),
        ("x\n1.5\n-0.1\n1234.125\n".encode("utf-16"), (), {"encoding": "utf-16"}),
    ],
)
def test_every_spelling_of_a_file_gives_the_same_decimals(read, content, columns, options):
    assert [Fraction(str(x)) for x in read(content, *columns, **options)] == VALUES


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("", (), "no rows of numbers"),
        ("x,y\n", (), "no rows of numbers"),
        ("x\n1\nabc\n3\n", (), "row 3, column 'x': 'abc' is not a number"),
        ("x\nabc\n1\n", (), "row 2: 'abc' is not a number.*--skip 1"),
        ("NA\n1\n2\n", (), "row 1: 'NA' is not a number.*--header"),
        ("1.2.3\n1\n2\n", (), "row 1: .*--header"),
        ("about 3\n1\n2\n", (), "row 1: .*--header"),
        ('""\n1\n2\n', (), "row 1, column 1: the value is missing"),
        ('x\n1\n""\n', (), "row 3, column 'x': the value is missing"),
        ("x\n1\n\n2\n", (), "row 3 is empty.*--skip-empty"),
        ("x,y\n1,2\n,\n3,\n", (), "row 4, column 'y': the value is missing"),
        ("1,\n2,3\n", (), "row 1, column 2: the value is missing"),
        ("x,y\n1,2\n3,4,5\n", ("x",), "row 3 has '5' in column 3"),
        ("x;y\n1.234;1\n", ("x",), "row 2: '1.234' may have decimals or thousands.*--decimal"),
        ('x\n"1,234"\n5\n', (), "may have decimals or thousands"),
        ('x\n1.5\n"1,234"\n', (), "row 3.*decimal point"),
        ("1 2\n3 4\n", (), "--delimiter space"),
        ("0\n1.5\n2.5\n", (), "--header or --no-header"),
        ("id,2020\n1,5\n2,6\n", ("2",), "--header or --no-header"),
        (",x\n0,1.5\n1,2.5\n", (), "may be an index"),
        ("id,x\na,1\nb,2\nTotal,4\n", ("x",), "row 4 looks like a total"),
        ("a,1\nid,x\nb,2\n", ("x",), "row 1 has numbers above the header"),
        ("x,x\n1,2\n", ("x",), "2 columns are called"),
        ("count\n1\n", ("cuont",), "did you mean 'count'"),
        ("1,2\n", ("3",), "no column 3"),
        ('x\n1\n"2\n3\n', (), "not valid CSV"),
        ("x\n1e999999\n", (), "row 2.*limit"),
        ("x\n1\n".encode("utf-16"), (), "--encoding utf-16"),
        pytest.param("x\n" + "1" * 2_000_000, (), "line past the limit", id="long line"),
        pytest.param("x\n" + "1\n" * 40_000 + "?\n", (), "row 40002", id="late text"),
    ],
)
def test_a_bad_or_ambiguous_file_is_refused_with_the_cause(read, content, columns, message):
    with pytest.raises(InputError, match=message):
        read(content, *columns)


@pytest.mark.parametrize("rows", [2, 20_000])
def test_a_value_outside_the_support_is_named_by_its_row(read, rows):
    sheet = read("Title,\n,\nid,k\n" + "a,1\n" * rows + ",\nb,1.000000000000000000000000001\nc,-5\n", "k")
    with pytest.raises(InputError, match=f"f.csv: row {rows + 5} must be a whole number"):
        evaluate("poisson-gamma.posterior", prior="flat", data=sheet)


def test_the_model_says_how_many_columns_it_needs(read):
    with pytest.raises(InputError, match=r"needs 1 column.*--column.*--decimal comma"):
        evaluate("poisson-gamma.posterior", prior="flat", data=read("1,5\n2,5\n"))
    sheet = read("a,b,c\n1,2,3\n4,5,6\n", "c", "a")
    assert evaluate("multinomial-dirichlet.posterior", prior="flat", data=sheet).text() == {"alpha": ["10", "6"]}


def test_a_long_file_is_summed_exactly(read):
    rng = random.Random(0)
    texts = ["7"] * 17_000 + [f"{rng.expovariate(1):.{rng.randrange(1, 25)}{rng.choice('ef')}}" for _ in range(3000)]
    value = evaluate("exponential-gamma.posterior", prior={"shape": 1, "rate": 1}, data=read("\n".join(texts)))
    assert Fraction(value.text()["rate"]) == 1 + sum(map(Fraction, texts))


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("TRUE\nFALSE\nTRUE\n", ()),
        ("passed\nTrue\n false\ntRUE\n", ()),
        ("Report\n\npassed\nyes\nNo\nYES\n", ()),
        ("No;Passed\nA1;Yes\nA2;No\nA3;Yes\n", ("passed",)),
        ("No,passed\n1,yes\n2,no\n3,yes\n", ("2",)),
        ("true,said\ntrue,no\nfalse,no\ntrue,no\n", ("true",)),
        ("yes,no\n1,5\n0,6\n1,7\n", ("1",)),
    ],
)
def test_words_for_true_and_false_are_bernoulli_data(read, content, columns):
    sheet = read(content, *columns)
    assert list(sheet) == [1, 0, 1]
    assert evaluate("bernoulli-beta.posterior", prior="flat", data=sheet).text() == {"alpha": "3", "beta": "2"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x\nyes\nNA\nno\n", "row 3, column 'x': 'NA' is neither yes nor no"),
        ("x\nTRUE\nFALSE\n2\n", "row 4, column 'x': '2' is neither TRUE nor FALSE"),
        ("x\n3\nno\n4\n", "row 3, column 'x': 'no' is not a number"),
        ("true\nyes\nno\n", "row 1: 'true' is not a number.*--header"),
        ("x\nyes\n\nno\n", "row 3 is empty"),
        ("x\nheads\ntails\n", "row 3 has 'tails'; write categories as 0, 1"),
        pytest.param("x\n" + "no\n" * 20_000 + "maybe\n", "row 20002.*neither", id="late"),
    ],
)
def test_other_text_among_such_words_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "option", "row"),
    [
        ("id,x\na,1\nb,2\nc,4\nSumme,7\n\n", "last", "row 5"),
        ("id,x\n合計,7\n\na,1\nb,2\nc,4\n", "first", "row 2"),
        ("id;x\n1;1,0\n2;2\n3;4\nИтого;7,0\n", "last", "row 5"),
        ("Total,7\na,1\nb,2\nc,4\n", "first", "row 1"),
        ("id,x\nTous,7\na,1\nb,2\nc,4\nTous,7\n", "both", "rows 2 and 6"),
    ],
)
def test_a_row_that_sums_the_others_is_named_with_the_option_that_settles_it(read, content, option, row):
    with pytest.raises(InputError, match=f"{row} .*--totals {option} .*--totals none"):
        read(content, "2")
    sheet = read(content, "2", totals=option)
    assert list(sheet) == [1, 2, 4]
    assert "without the total in row" in sheet.summary
    assert sum(read(content, "2", totals="none")) == (21 if option == "both" else 14)


def test_a_total_of_rounded_decimals_is_still_a_total(read):
    with pytest.raises(InputError, match="row 4 equals the sum"):
        read("a,33.33\nb,33.33\nc,33.33\nGesamt,100.00\n", "2")


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ("1\n2\n4\n7\n", ()),
        ("1,1\n2,2\n3,4\n4,7\n", ("2",)),
        ("a,3\nb,0\nc,4\nd,7\n", ("2",)),
        ("a,1000\nb,2000\nc,4000\nd,7001\n", ("2",)),
        ("a,1,1\nb,2,1\nc,4,1\nd,7,1\n", ("2", "3")),
    ],
)
def test_a_row_is_data_unless_it_is_labelled_and_sums_three_others(read, content, columns):
    assert len(read(content, *columns)) == 4


def test_rows_keep_their_numbers_when_totals_are_left_out(read):
    sheet = read("id,x\nall,\n" + "a,1\n" * 20_000 + "b,-1\nall,n/a\n", "x", totals="both")
    with pytest.raises(InputError, match="row 20003 must be"):
        evaluate("poisson-gamma.posterior", prior="flat", data=sheet)


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("xl/workbook.xml", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("pack", "advice"),
    [(zipped, "workbook.*as CSV"), (gzip.compress, "gunzip"), (bz2.compress, "bunzip2"), (lzma.compress, "unxz")],
)
def test_a_packed_file_is_refused_with_what_to_do(read, pack, advice):
    with pytest.raises(InputError, match=advice):
        read(pack(b"x\n1\n2\n"))


def test_no_file_gives_a_traceback(read):
    rng = random.Random(0)
    parts = [
        "1",
        "0",
        "25",
        "1.5",
        "x",
        "e",
        "-",
        ".",
        ",",
        ",",
        ";",
        "\t",
        " ",
        '"',
        "#",
        "\r",
        "é",
        "²",
        "no",
        *"\n\n\n",
    ]
    for _ in range(1500):
        options = rng.choice([{}, {}, {"header": True}, {"header": False}, {"skip": 1}, {"decimal": "comma"}])
        options |= rng.choice([{}, {}, {"totals": "first"}, {"totals": "both"}])
        columns = rng.choice([(), (), ("x",), ("2",), ("",), ("x", "1")])
        with contextlib.suppress(InputError):
            sheet = read("".join(rng.choices(parts, k=rng.randrange(14))), *columns, **options)
            assert len(list(sheet)) > 0
