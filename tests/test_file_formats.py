"""Files as other programs leave them. dataframes/programs/formats.txt has what Spark can confirm."""

import datetime
import gzip
import json
import random
import re

import pyarrow as pa
import pyarrow.orc
import pytest
from conftest import PROJECT
from notebooks import printed
from workbooks import DATE, METRES, TIME, styled, workbook

VOLUME = "/Volumes/main/default/v"


def put(rowcall, name, content):
    return rowcall.write(f"home/volumes/main/default/v/{name}", content)


def reading(name, options=""):
    return f"read_files('{VOLUME}/{name}'{', ' if options else ''}{options})"


def rows(rowcall, name, options=""):
    options += f"{', ' if options else ''}schemaEvolutionMode => 'none'"
    return [tuple(row.values()) for row in rowcall.sql(f"SELECT * FROM {reading(name, options)}")]


def failure(rowcall, name, options=""):
    return rowcall("sql", f"SELECT * FROM {reading(name, options)}", status=1).stderr


@pytest.mark.parametrize(
    ("encoding", "codec", "text"),
    [
        ("Cp1252", "cp1252", "Café € 5"),
        ("MS932", "cp932", "東京①表\uff5e\x1a"),  # The second byte of 表 is a backslash's.
        ("Shift_JIS", "shift_jis", "1\u301c2\u2212¢"),
        ("EUC-JP", "euc_jp", "1\u301c2"),
        ("ISO-2022-JP", "iso2022_jp", "東京"),
        ("x-windows-949", "cp949", "똠"),
        ("GB18030", "gb18030", "北京😀"),
        ("UTF-16", "utf-16-be", "é"),
        ("UTF-32", "utf-32", "é"),
    ],
)
def test_text_is_decoded_as_java_does(rowcall, encoding, codec, text):
    file = put(rowcall, "a.csv", f"id,name\r\n1,{text}x\r\n".encode(codec))
    assert rows(rowcall, "a.csv", f"encoding => '{encoding}'") == [(1, f"{text}x")]
    rowcall("import", file, "t", "--encoding", encoding)
    assert rowcall.column("SELECT name FROM t") == [f"{text}x"]


def test_a_mainframes_lines_end_with_nel(rowcall):
    put(rowcall, "a.csv", "id\x851\x852\x85".encode("cp037"))
    assert rows(rowcall, "a.csv", "encoding => 'IBM037'") == [(1,), (2,)]


@pytest.mark.parametrize(("codec", "text"), [("cp1252", "€"), ("cp932", "ｱ東")])
def test_text_may_triple_and_characters_may_span_blocks(rowcall, codec, text):
    put(rowcall, "a.csv", f"a\n{text * 200_000}".encode(codec))
    query = f"SELECT a = repeat('{text}', 200000) FROM {reading('a.csv', f'encoding => {codec!r}')}"
    assert rowcall.column(query) == [True]


def test_a_wrong_encoding_is_named(rowcall):
    file = put(rowcall, "a.csv", b"id,name\n1,a\n2,\x93")
    assert "Line 3 is not valid in its encoding" in failure(rowcall, "a.csv", "encoding => 'windows-31j'")
    assert "There is no encoding '../latin1.cnv'" in failure(rowcall, "a.csv", "encoding => '../latin1.cnv'")
    assert "a.csv:3" in rowcall("import", file, "t", "--encoding", "windows-31j", status=2).stderr
    assert "There is no encoding 'ansi'" in rowcall("import", file, "t", "--encoding", "ansi", status=2).stderr
    assert "--encoding" in rowcall("import", file, "t", status=2).stderr


def test_whole_files_are_loaded_once(rowcall):
    put(rowcall, "day=1/a b.gz", b"\0\xff")
    for index in range(3):
        put(rowcall, f"day=2/{index}.png", bytes([index]) * (9 << 20))
    copy = f"COPY INTO t FROM '{VOLUME}' FILEFORMAT = BINARYFILE COPY_OPTIONS ('mergeSchema' = 'true')"
    rowcall.sql(f"CREATE TABLE t; {copy}; {copy}")
    found = rowcall.sql(
        "SELECT path, day, length = length(content) AS is_whole, hex(substr(content, -2)) FROM t ORDER BY 1"
    )
    assert [tuple(row.values()) for row in found] == [
        (f"dbfs:{VOLUME}/day=1/a%20b.gz", 1, True, "00FF"),
        *[(f"dbfs:{VOLUME}/day=2/{index}.png", 2, True, f"0{index}" * 2) for index in range(3)],
    ]


def test_a_huge_file_is_listed_but_not_read(rowcall):
    with (rowcall.folder / put(rowcall, "huge", b"")).open("wb") as file:
        file.truncate(3 << 30)
    assert rowcall.column(f"SELECT length FROM binaryFile.`{VOLUME}/huge`") == [3 << 30]
    assert "huge. It is over the limit of 1 GiB" in failure(rowcall, "huge", "format => 'binaryFile'")
    assert "are fixed" in failure(rowcall, "huge", "format => 'binaryFile', schema => 'content STRING'")


BAD = "badRecordsPath => '/Volumes/main/default/bad'"


def bad_records(folder):
    files = sorted(folder.glob("*/bad_records/part-*"))
    assert all(re.fullmatch(r"\d{8}T\d{6}", file.parent.parent.name) for file in files)
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


@pytest.mark.parametrize("multi_line", ["false", "true"])
def test_each_line_of_a_load_is_a_row_or_a_bad_record(rowcall, multi_line):
    lines = [f"{n},a" if n % 1000 else ("x,a", "1", "1,a,b")[n % 3] for n in range(1, 300_001)]
    put(rowcall, "a.csv", "\n".join(["id,name", *lines]))
    options = f"'header' = 'true', 'schema' = 'id INT, name STRING', 'multiLine' = '{multi_line}'"
    rowcall.sql(f"""CREATE TABLE t (id INT, name STRING); COPY INTO t FROM '{VOLUME}' FILEFORMAT = CSV
        FORMAT_OPTIONS ({options}, 'badRecordsPath' = '/Volumes/main/default/bad')""")
    assert rowcall.column("SELECT count(*) FROM t") == [299_700]
    found = bad_records(rowcall.home / "volumes/main/default/bad")
    assert sorted(each["record"] for each in found) == sorted(lines[999::1000])
    reason = "Line 1001 is malformed: it has 1 value for 2 columns."
    assert {"path": f"dbfs:{VOLUME}/a.csv", "record": "1", "reason": reason} in found


def test_a_dataframe_keeps_bad_json_in_a_local_folder(rowcall):
    put(rowcall, "a.json", '{"a": 1}\n{bad\n[{"a": 2}, {"a": "x"}]\n')
    read = f"spark.read.option('badRecordsPath', {str(rowcall.folder / 'bad')!r}).json('{VOLUME}'"
    assert printed(rowcall, f"print({read}).columns, {read}, 'a int').collect())") == "['a'] [Row(a=1)]\n"
    assert [each["record"] for each in bad_records(rowcall.folder / "bad")] == ["{bad", '[{"a": 2}, {"a": "x"}]']


def test_a_bad_record_that_cannot_be_kept_fails_the_statement(rowcall):
    put(rowcall, "a.json", '{"a": 1}\n{bad\n')
    rowcall.write("home/volumes/main/default/bad", "A file is in the way.")
    assert "bad records cannot be kept" in failure(rowcall, "a.json", BAD)
    assert "exclude each other" in failure(rowcall, "a.json", f"{BAD}, mode => 'PERMISSIVE'")
    assert "other than CSV and JSON" in failure(rowcall, "a.json", f"{BAD}, format => 'text'")


def test_a_load_of_nothing_but_bad_records_is_not_silent(rowcall):
    put(rowcall, "a.json", "{bad\n")
    copy = f"COPY INTO t FROM '{VOLUME}' FILEFORMAT = JSON FORMAT_OPTIONS ('badRecordsPath' = '{VOLUME}/_bad')"
    assert "holds no data" in rowcall("sql", f"CREATE TABLE t (a INT); {copy}", status=1).stderr


def test_sql_cannot_put_bad_records_outside_the_volumes(rowcall):
    put(rowcall, "a.json", '{"a": 1}\n{bad\n')
    outside = rowcall.folder / "outside"
    for source in (
        reading("a.json", f"badRecordsPath => '{outside}'"),
        reading("a.json", f"badRecordsPath => '{VOLUME}/../../../../../outside'"),
        f"load_files(map('format', 'json', 'badRecordsPath', '{outside}'), '{VOLUME}')",
    ):
        assert "INVALID_PATH" in rowcall("sql", f"SELECT * FROM {source}", status=1).stderr
    assert not outside.exists()


ROW_TAG = "rowTag => 'r'"


@pytest.mark.parametrize("codec", ["UTF-8", "UTF-16", "Shift_JIS"])
def test_xml_is_in_the_encoding_that_it_declares(rowcall, codec):
    text = f"<?xml version='1.0' encoding='{codec}'?>\r\n<all>" + "<r k='1'>東京</r>" * 20_000 + "</all>"
    put(rowcall, "a.xml.gz", gzip.compress(text.encode(codec)))
    rowcall.sql(f"""CREATE TABLE t (_k INT, _VALUE STRING);
        COPY INTO t FROM '{VOLUME}' FILEFORMAT = XML FORMAT_OPTIONS ('rowTag' = 'r')""")
    assert rowcall.column("SELECT sum(_k) FROM t WHERE _VALUE = '東京'") == [20_000]


def test_an_xml_value_that_does_not_fit_is_never_dropped_unasked(rowcall):
    row = '<r k="x"><a>1,5</a><s><b>2</b><c>3</c><c>4</c></s></r>'
    put(rowcall, "a.xml", f"<all>\n<r/>{' ' * 65_500}\n{row}</all>")
    options = f"{ROW_TAG}, schema => 'a DOUBLE, s STRUCT<b: INT>'"
    assert 'Line 3 is malformed: "1,5" does not fit the DOUBLE column `a`' in failure(rowcall, "a.xml", options)
    assert rows(rowcall, "a.xml", f"{options}, mode => 'PERMISSIVE'")[1] == (15, {"b": 2})
    _, (a, s, rescued) = rows(rowcall, "a.xml", f"{options}, rescuedDataColumn => 'more'")
    assert (a, s) == (None, {"b": 2})
    assert json.loads(rescued) == {"_k": "x", "a": "1,5", "s": {"c": ["3", "4"]}, "_file_path": f"dbfs:{VOLUME}/a.xml"}
    assert rows(rowcall, "a.xml", f"{ROW_TAG}, schema => 'a INT, _corrupt_record STRING'") == [
        (None, None),
        (None, row),
    ]


BROKEN_XML = {
    "not XML at line 2, column 10: mismatched tag": lambda: "<all><r>1</r>\n<r><a>1</b></r></all>",
    "no element found": lambda: "<all><r>1</r><r>2",
    "entity 'file' of line 1": lambda: '<!DOCTYPE r [<!ENTITY file SYSTEM "other.txt">]><r>&file;</r>',
    "entity 'many' of line 1": lambda: '<!DOCTYPE r [<!ENTITY many "ha">]><r>&many;</r>',
    "entity 'nbsp' of line 1": lambda: '<!DOCTYPE r SYSTEM "other.dtd"><r>&nbsp;</r>',
    "entity 'euro' of line 1": lambda: '<!DOCTYPE r SYSTEM "other.dtd"><r a="&amp;&euro;"/>',
    "limit of 100 levels": lambda: "<a>" * 100_000,
    "limit of 32 MiB": lambda: "<r>" + "x" * (33 << 20),
    "limit of 1,000,000 parts": lambda: "<r>" + "<a/>" * 1_000_000,
    "over 10,000 different fields": lambda: "<r>" + "".join(f"<a{n}/>" for n in range(10_001)) + "</r>",
}


@pytest.mark.parametrize("message", BROKEN_XML)
def test_broken_xml_is_an_error_in_every_mode(rowcall, message):
    put(rowcall, "a.xml", BROKEN_XML[message]())
    assert message in failure(rowcall, "a.xml", f"{ROW_TAG}, mode => 'PERMISSIVE'")


def test_xml_options_that_are_not_followed_are_refused(rowcall):
    put(rowcall, "a.xml", "<r>1</r>")
    assert "XML_ROW_TAG_MISSING" in failure(rowcall, "a.xml")
    assert "option rowValidationXSDPath" in failure(rowcall, "a.xml", f"{ROW_TAG}, rowValidationXSDPath => 'a.xsd'")
    assert "option rowTag" in failure(rowcall, "a.xml", f"{ROW_TAG}, format => 'csv'")
    assert "reading BINARY from XML" in failure(rowcall, "a.xml", f"{ROW_TAG}, schema => 'a BINARY'")


def types(rowcall, name, options=""):
    return rowcall.column(f"SELECT typeof(struct(*)) FROM {reading(name, options)}")[0]


def texts(rowcall, name, options=""):
    return rowcall.column(f"SELECT string(struct(* EXCEPT (_rescued_data))) FROM {reading(name, options)}")


def test_cells_keep_their_types(rowcall):
    rich = 't="inlineStr"', "<is><r><t>a_x000A_</t></r><r><t>_xD83D__xDE00__x005F_x0041_</t></r></is>"
    sheet = [
        ["id", "size", "day", "ok", "code", "mixed", None, "note", "Note"],
        [1, styled(1.5, METRES), styled(46053, DATE), True, "007", styled(46053, DATE), None, rich],
        [],
        [("", "<f>A2+1</f><v>2</v>"), 2, styled(46053.4375, TIME), False, ('t="e"', "<v>#N/A</v>"), 1e-3],
        [None],
    ]
    put(rowcall, "a.xlsx", workbook({"Plan": sheet}))
    assert types(rowcall, "a.xlsx", "headerRows => 1") == (
        "struct<id:bigint,size:double,day:timestamp_ntz,ok:boolean,code:string,mixed:string,_c7:string,note7:string,"
        "Note8:string,_rescued_data:string>"
    )
    assert texts(rowcall, "a.xlsx", "headerRows => 1") == [
        "{1, 1.5, 2026-01-31 00:00:00, true, 007, 2026-01-31, null, a\n😀_x0041_, null}",
        "{null, null, null, null, null, null, null, null, null}",
        "{2, 2.0, 2026-01-31 10:30:00, false, #N/A, 0.001, null, null, null}",
    ]


@pytest.mark.parametrize(
    ("properties", "days"), [("", ["1900-02-28", "1900-03-01"]), ('date1904="1"', ["1904-02-29", "1904-03-02"])]
)
def test_dates_count_from_the_workbooks_own_start(rowcall, properties, days):
    put(rowcall, "a.xlsx", workbook({"S": [[styled(59, DATE)], [styled(61, DATE)], ["31/01/2026"]]}, properties))
    found = rows(rowcall, "a.xlsx", "schema => 'day DATE', dateFormat => 'dd/MM/yyyy'")
    assert found == [(day,) for day in [*days, "2026-01-31"]]


def test_an_address_chooses_the_sheet_and_the_range(rowcall):
    put(rowcall, "a.xlsx", workbook({"Q1": [[9]], "Ana's plan!": [["Title"], [], [0, "a", "b"], [0, 1, 2, 3]]}))
    assert rowcall.sql(f"SELECT * FROM excel.`{VOLUME}/a.xlsx`") == [{"_c1": 9}]
    assert rows(rowcall, "a.xlsx", "dataAddress => 'q1'") == [(9,)]
    options = """headerRows => 1, dataAddress => "'Ana''s plan!'!B3:$C$5" """
    assert rows(rowcall, "a.xlsx", options) == [(1, 2), (None, None)]
    assert rows(rowcall, "a.xlsx", "operation => 'listSheets'") == [(0, "Q1"), (1, "Ana's plan!")]
    assert "Its sheets are Q1, Ana's plan!" in failure(rowcall, "a.xlsx", "dataAddress => 'Q2'")
    assert "dataAddress 'Q1!B2'" in failure(rowcall, "a.xlsx", "dataAddress => 'Q1!B2'")
    assert "Set headerRows to 1" in failure(rowcall, "a.xlsx", "header => true")


def test_workbooks_are_matched_by_their_headers(rowcall):
    put(rowcall, "a.xlsx", workbook({"S": [["id", "name"], [1, "a"]]}))
    put(rowcall, "b.xlsx", workbook({"S": [["name", "id"], [7, 2]]}))
    put(rowcall, "c.xlsx", workbook({"Other": [[0]]}))
    rowcall.sql(f"""CREATE TABLE t (id INT, name STRING); COPY INTO t FROM '{VOLUME}' FILEFORMAT = EXCEL
        FORMAT_OPTIONS ('headerRows' = '1', 'dataAddress' = 'S', 'ignoreMissingSheet' = 'true')""")
    assert rowcall.sql("TABLE t") == [{"id": 1, "name": "a"}, {"id": 2, "name": "7"}]
    source = f"""print(spark.read.excel('{VOLUME}/a.xlsx', headerRows=1).collect())
print(spark.read.excel('{VOLUME}/c.xlsx', listSheets=True).collect())
try: spark.read.excel('{VOLUME}', headerRows=1).collect()
except Exception as error: print('headers differ' in str(error))"""
    assert printed(rowcall, source) == "[Row(id=1, name='a')]\n[Row(sheetIndex=0, sheetName='Other')]\nTrue\n"


def test_a_cell_that_does_not_fit_is_never_dropped_unasked(rowcall):
    put(rowcall, "a.xlsx", workbook({"S": [["a", "b"], [1.5, 2]]}))
    header = "headerRows => 1, schema => "
    assert 'in cell A2, "1.5" does not fit the INT' in failure(rowcall, "a.xlsx", header + "'a INT, b INT'")
    assert "no column for cell B2" in failure(rowcall, "a.xlsx", header + "'a DOUBLE'")
    assert "header has `a` as column 1" in failure(rowcall, "a.xlsx", header + "'b INT, a DOUBLE'")
    assert rows(rowcall, "a.xlsx", header + "'a INT, b INT', mode => 'PERMISSIVE'") == [(None, 2)]
    [(_, rescued)] = rows(rowcall, "a.xlsx", header + "'a INT', rescuedDataColumn => 'more'")
    assert json.loads(rescued) == {"a": "1.5", "b": "2", "_file_path": f"dbfs:{VOLUME}/a.xlsx"}


BROKEN_WORKBOOKS = {
    "no zip archive, or it is cut short": lambda: workbook({"S": [[1]]})[:-30],
    ".xls workbooks, or those with a password": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "formula in cell B1, whose result was not saved": lambda: workbook({"S": [[1, ("", "<f>A1</f><v/>")]]}),
    "cell A1 is damaged": lambda: workbook({"S": [[('t="s"', "<v>5</v>")]]}),
    "row 1 is out of place": lambda: workbook({"S": '<row r="2"/><row r="1"/>'}),
    "limit of 100 times its size": lambda: workbook({"S": " " * (20 << 20)}),
    "nearly blank": lambda: workbook({"S": '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'}),
}


@pytest.mark.parametrize("message", BROKEN_WORKBOOKS)
def test_a_workbook_that_cannot_be_read_says_why(rowcall, message):
    put(rowcall, "a.xlsx", BROKEN_WORKBOOKS[message]())
    assert message in failure(rowcall, "a.xlsx")


def orc(columns, **options):
    sink = pa.BufferOutputStream()
    pa.orc.write_table(pa.table(columns), sink, **options)
    return sink.getvalue().to_pybytes()


@pytest.mark.parametrize("codec", ["uncompressed", "zlib", "snappy", "lz4", "zstd"])
def test_orc_is_loaded_from_every_stripe(rowcall, codec):
    ids = range(60_000)
    for day in (1, 2):
        columns = {"id": ids, "tags": [[str(n)] * (n % 3) for n in ids]}
        put(rowcall, f"day={day}/a.orc", orc(columns, compression=codec, stripe_size=4096))
    rowcall.sql(f"CREATE TABLE t; COPY INTO t FROM '{VOLUME}' FILEFORMAT = ORC COPY_OPTIONS ('mergeSchema' = 'true')")
    query = "SELECT sum(id * day) FROM t WHERE tags = array_repeat(string(id), int(id % 3))"
    assert rowcall.column(query) == [3 * sum(ids)]
    assert rowcall.column(f"SELECT id FROM orc.`{VOLUME}` WHERE day = 2 LIMIT 2") == [0, 1]


def test_orc_that_spark_wrote_keeps_its_times(rowcall):
    """Spark 4.1.2 wrote the file from these values, and from the interval `i`."""
    put(rowcall, "a.orc", (PROJECT / "tests/dataframes/times.orc").read_bytes())
    schema = "t TIMESTAMP, n TIMESTAMP_NTZ, an ARRAY<TIMESTAMP_NTZ>, old DATE, oldt TIMESTAMP, c STRING"
    assert rowcall.column(f"SELECT string(struct(*)) FROM {reading('a.orc', f'schema => {schema!r}')}") == [
        "{2026-07-01 12:00:00.5, 2026-07-01 12:00:00, [2026-07-01 12:00:00], 1000-01-01, 1000-01-01 00:00:00, a}"
    ]
    assert "the ORC type interval day in the column `i`" in failure(rowcall, "a.orc")


def test_what_orc_cannot_give_for_sure_is_refused(rowcall):
    put(rowcall, "a.orc", orc({"id": [1], "day": [datetime.date(1000, 1, 1)]}))
    assert "days before 1582" in failure(rowcall, "a.orc")
    assert "BIGINT column `id` of ORC as INT" in failure(rowcall, "a.orc", "schema => 'id INT'")
    assert rows(rowcall, "a.orc", "schema => 'id BIGINT'") == [(1,)]
    put(rowcall, "a.orc", orc({"id": [1], "ID": [2]}))
    assert "Two of its columns are named `ID`" in failure(rowcall, "a.orc")


def test_damaged_orc_is_an_error_that_names_the_file(rowcall):
    sound = orc({"id": range(50), "tags": [[f"tag{n}"] for n in range(50)]})
    put(rowcall, "a.orc", sound[:-20])
    assert "a.orc. It is not ORC, or it is damaged" in failure(rowcall, "a.orc")
    dice = random.Random(1)
    for _ in range(20):
        put(rowcall, "a.orc", bytes(dice.randrange(256) if dice.random() < 0.005 else byte for byte in sound))
        result = rowcall("sql", f"SELECT * FROM {reading('a.orc')}", status=None)
        assert result.returncode == 0 or (result.returncode == 1 and f"Cannot read {VOLUME}/a.orc" in result.stderr)
