"""Read and write PostgreSQL's compressed values: pglz, TOAST, jsonb and WAL page images.

A datum is a column's stored bytes with their header, and a stream is bare pglz without one. Every
function takes any contiguous buffer without copying it, and treats its bytes as untrusted. A buffer
must not change while it is being read.
"""

from pglz._error import Error
from pglz._files import TableFile, TableRow, ToastEntry, ToastFile
from pglz._native import (
    Header, ImageHeader, Salvaged, SeekIndex, Value, build_index, compress, decompress,
    decompress_slice, detoast, inspect, jsonb_text, read_image_header, restore_page, validate,
    version as __version__,
)
from pglz._value_file import open

__all__ = [
    "Error", "Header", "ImageHeader", "Salvaged", "SeekIndex", "TableFile", "TableRow",
    "ToastEntry", "ToastFile", "Value", "__version__", "build_index", "compress", "decompress",
    "decompress_slice", "detoast", "inspect", "jsonb_text", "open", "read_image_header",
    "restore_page", "validate",
]
