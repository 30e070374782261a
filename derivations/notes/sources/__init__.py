"""Reads files of notes into documents: their maths and prose, each with its place in a file.

`loading` is the way in. It picks a scanner for each file (`tex` or `markdown`, both built on `scanner`). The scanner
expands `macros`, follows included files, and fills a `document`.
"""
