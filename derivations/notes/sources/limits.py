"""Limits on how much of a document is read. Each is far above what real notes need."""

FILE_BYTES = 10 * 2**20
# A notebook also holds its pictures.
NOTEBOOK_BYTES = 100 * 2**20
FORMULA_CHARACTERS = 200_000
INCLUDE_DEPTH = 20
# All that one document includes, counting a file each time.
INCLUDED_FILES = 5_000
INCLUDED_CHARACTERS = 30 * 2**20
MACRO_DEPTH = 40
# As in TeX. A global definition outlasts no more groups than this.
GROUP_DEPTH = 255
# One cell in a table's column of maths.
CELL_CHARACTERS = 5_000
# Characters that macros may supply to one formula, and to one document.
FORMULA_EXPANSION = 200_000
DOCUMENT_EXPANSION = 20_000_000
# Braces and formulas that are never closed. Each costs a search for the missing end.
UNCLOSED = 200
