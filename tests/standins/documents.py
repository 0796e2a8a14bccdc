"""Files as their programs save them."""

import io
import sqlite3

import docx
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject


def _named(**entries):
    return DictionaryObject(
        {
            NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value
            for key, value in entries.items()
        }
    )


def pdf(*pages, password=None, padding=0):
    writer = PdfWriter()
    for lines in pages:
        page = writer.add_blank_page(600, 800)
        page[NameObject("/Resources")] = _named(
            Font=_named(F=_named(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica"))
        )
        stream = DecodedStreamObject()
        stream.set_data(
            f"BT /F 10 Tf 12 TL 50 700 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET{' ' * padding}".encode()
        )
        page.replace_contents(stream.flate_encode())
    writer.add_metadata({"/Title": "Harbour rules", "/CreationDate": "D:20260304120000Z"})
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def word(*blocks):
    """A text that starts with # is a heading, and a list of rows is a table."""
    document = docx.Document()
    for block in blocks:
        if isinstance(block, list):
            table = document.add_table(len(block), len(block[0]))
            for cell, text in zip(table._cells, (text for row in block for text in row), strict=True):
                cell.text = text
        elif block.startswith("# "):
            document.add_heading(block[2:])
        else:
            document.add_paragraph(block)
    document.save(file := io.BytesIO())
    return file.getvalue()


def open_places(path):
    """Held as Firefox holds it: locked, with its rows still in the log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    database = sqlite3.connect(path, isolation_level=None)
    database.executescript("""
        PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
        CREATE TABLE moz_places (id INTEGER PRIMARY KEY, url, title);
        CREATE TABLE moz_bookmarks (id INTEGER PRIMARY KEY, type, fk, parent, title, guid);
        INSERT INTO moz_places VALUES (1, 'https://bread.example/rye', NULL), (2, 'place:sort=8', NULL),
            (3, 'https://clinic.example/visited', 'Only visited');
        INSERT INTO moz_bookmarks VALUES (1, 2, NULL, 0, '', 'root________'),
            (2, 2, NULL, 1, 'toolbar', 'toolbar_____'),
            (3, 2, NULL, 1, 'tags', 'tags________'), (4, 2, NULL, 2, 'Food', 'a'), (5, 1, 1, 4, 'Rye sourdough', 'b'),
            (6, 2, NULL, 3, 'baking', 'c'), (7, 1, 1, 6, NULL, 'd'), (8, 1, 2, 2, 'Most visited', 'e'),
            (9, 3, NULL, 2, NULL, 'f');
    """)
    return database
