"""The formatting of an .xls sheet, by xlrd."""

import io
from itertools import pairwise

import xlrd

from synthbn.files.table.sheet import Formatting, cell_text, raised

_SUPERSCRIPT = 1


def xls_formatting(data: bytes, name: str) -> Formatting:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    sheet = book.sheet_by_name(name)
    formatting = Formatting(
        merged_rows={(top, left): bottom - top for top, bottom, left, _ in sheet.merged_cells},
        hidden_rows={i for i, row in sheet.rowinfo_map.items() if row.hidden},
    )
    for i, row in enumerate(sheet.get_rows()):
        for j, cell in enumerate(row):
            style = book.xf_list[cell.xf_index]
            if cell.ctype == xlrd.XL_CELL_NUMBER and (number_format := book.format_map.get(style.format_key)):
                formatting.texts[i, j] = cell_text(cell.value, number_format.format_str or "")
            if cell.value != "" and book.font_list[style.font_index].struck_out:
                formatting.struck.add((i, j))
    for spot, runs in sheet.rich_text_runlist_map.items():
        text = sheet.cell_value(*spot)
        for (start, font), (end, _) in pairwise([*runs, (len(text), 0)]):
            if book.font_list[font].escapement == _SUPERSCRIPT:
                text = text[:start] + raised(text[start:end]) + text[end:]
                formatting.texts[spot] = text
    return formatting
