"""Excel's .xlsx: one mask on each sheet."""

import io
import re
from xml.parsers import expat
from zipfile import ZipFile

from engine.calibration.mask_files.archives import content_of
from engine.calibration.mask_files.limits import Allowance
from engine.calibration.mask_files.parts import Content, Found, Source, Unusable, quoted
from engine.calibration.mask_files.tables import read_table

_CELL_COST = 128  # Bytes for a cell: in the library, as a Python value, and as text.
_TEXT_COST = 4


def is_workbook(archive: ZipFile) -> bool:
    return not {"[Content_Types].xml", "META-INF/manifest.xml"}.isdisjoint(archive.namelist())


def read_workbook(data: Content, archive: ZipFile, source: Source) -> Found:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    if "xl/workbook.xml" not in archive.namelist():
        raise Unusable("of office documents, only .xlsx is read; save the sheet as .xlsx or CSV")
    meter = _Meter(source.allowance)
    for member in archive.infolist():
        content = content_of(archive, member)
        if b"sheetData" in content or member.filename.lower().endswith("sharedstrings.xml"):
            meter.measure(content)
    source.allowance.spend(_TEXT_COST * meter.text_cells * meter.longest_text)

    found, left_out = [], []
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for sheet in book.sheets_metadata:
            if sheet.visible != SheetVisibleEnum.Visible:
                left_out.append(f"sheet {quoted(sheet.name)} (hidden)")
                continue
            cells = book.get_sheet_by_name(sheet.name, load_merged_cells=False)
            rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
            table = [[_text(cell) for cell in row] for row in rows]
            try:
                if table:
                    found.append(read_table(table, ";", source.part(sheet.name)))
            except Unusable as cause:
                left_out.append(f"sheet {quoted(sheet.name)} ({cause})")
    source.leave_out(left_out, bool(found))
    yield from found


def _text(cell: object) -> str:
    """A cell as the spreadsheet would write it to CSV. An error, such as #N/A, has its text in `value`."""
    return str(getattr(cell, "value", cell)).removesuffix(".0")


class _Meter:
    """Charges for what a sheet unpacks to: the library fills the whole rectangle out to its farthest value."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance
        self.text_cells = self.longest_text = 0  # Many cells may share one text, and each gets a copy.

    def measure(self, xml: Content) -> None:
        self._row = self._column = self._rows = self._columns = self._text_start = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler, self._parser.EndElementHandler = self._start, self._end
        self._parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        match tag.rpartition(":")[2]:
            case "row":
                self._row, self._column = int(attributes.get("r", self._row + 1)), 0
            case "c":
                self._column += 1
                self.text_cells += attributes.get("t") == "s"
                if "r" in attributes:
                    [(letters, digits)] = re.findall(r"^([A-Z]{1,3})(\d+)$", attributes["r"])
                    self._row = int(digits)
                    self._column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(letters[::-1]))
            case "v" | "is":
                charged = self._rows * self._columns
                self._rows, self._columns = max(self._rows, self._row), max(self._columns, self._column)
                self._allowance.spend(_CELL_COST * (self._rows * self._columns - charged))
            case "si":
                self._text_start = self._parser.CurrentByteIndex

    def _end(self, tag: str) -> None:
        if tag.rpartition(":")[2] == "si":
            self.longest_text = max(self.longest_text, self._parser.CurrentByteIndex - self._text_start)
