"""Writes .xlsx files, laid out as Excel does."""

import io
import zipfile
from xml.sax.saxutils import escape, quoteattr

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
# Values of a cell's attribute `s`.
DATE, TIME, METRES = 1, 2, 3
STYLES = f"""<styleSheet {MAIN}>
<numFmts><numFmt numFmtId="164" formatCode="[$-411]yyyy&quot;年&quot;m&quot;月&quot;d&quot;日&quot;\\ h:mm"/>
<numFmt numFmtId="165" formatCode="[Red]&quot;m &quot;0.0"/></numFmts>
<cellStyleXfs><xf numFmtId="14"/></cellStyleXfs>
<cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>"""


def _links(*links):
    items = (f'<Relationship Id="{key}" Type="{OFFICE}/{kind}" Target="{part}"/>' for key, kind, part in links)
    return f"<Relationships>{''.join(items)}</Relationships>"


def _cell(place, value, strings):
    match value:
        case None:
            return f'<c r="{place}" s="{DATE}"/>'
        case (attributes, content):
            return f'<c r="{place}" {attributes}>{content}</c>'
        case bool():
            return f'<c r="{place}" t="b"><v>{int(value)}</v></c>'
        case str():
            strings.append(f"<si><t>{escape(value)}</t><rPh><t>ヨミ</t></rPh></si>")
            return f'<c r="{place}" t="s"><v>{len(strings) - 1}</v></c>'
    return f'<c r="{place}"><v>{value}</v></c>'


def _row(number, values, strings):
    cells = (_cell(f"{chr(ord('A') + index)}{number}", value, strings) for index, value in enumerate(values))
    return f'<row r="{number}">{"".join(cells)}</row>'


def styled(number, style):
    return f's="{style}"', f"<v>{number}</v>"


def workbook(sheets, properties=""):
    """A sheet is its XML, or rows of values. A pair in place of a value has a cell's attributes and its XML."""
    strings, parts = [], {}
    for index, rows in enumerate(sheets.values()):
        if not isinstance(rows, str):
            rows = "".join(_row(number, row, strings) for number, row in enumerate(rows, 1) if row)
        parts[f"xl/worksheets/{index}.xml"] = f"<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>"
    listed = "".join(f'<sheet name={quoteattr(name)} r:id="s{index}"/>' for index, name in enumerate(sheets))
    links = [(f"s{index}", "worksheet", f"worksheets/{index}.xml") for index in range(len(sheets))]
    links += [("t", "sharedStrings", "/xl/sharedStrings.xml"), ("y", "styles", "styles.xml")]
    parts |= {
        "_rels/.rels": _links(("w", "officeDocument", "xl/workbook.xml")),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{OFFICE}">'
        f"<workbookPr {properties}/><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": _links(*links),
        "xl/sharedStrings.xml": f"<sst {MAIN}>{''.join(strings)}</sst>",
        "xl/styles.xml": STYLES,
    }
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\r\n' + text)
    return sink.getvalue()
