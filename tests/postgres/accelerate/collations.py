"""Collations that fold case or compare in unusual ways."""

import os
import subprocess
from pathlib import Path

from wire import Connection, errors

LIBC_CHARSETS = {"UTF8": "UTF-8", "LATIN5": "ISO-8859-9"}
# A server may lack a provider, and a provider an encoding.
OPTIONAL = {
    "libc_c": "locale = 'C.utf8'",
    "icu_root": "provider = icu, locale = 'und'",
    "icu_turkish": "provider = icu, locale = 'tr'",
    "icu_lithuanian": "provider = icu, locale = 'lt'",
    "builtin_simple": "provider = builtin, locale = 'C.UTF-8'",
    "builtin_full": "provider = builtin, locale = 'PG_UNICODE_FAST'"}


def turkish_locale(encoding: str) -> str:
    """Makes a libc locale with Turkish letters. Its order is C's, which is quick to compile."""
    name = f"tr_{encoding}"  # After a dot, glibc would ask every category for its charset.
    folder = Path(os.environ["PGSCRATCH"], "locales", name)
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        # It exits with 1 for the categories that are left out.
        subprocess.run(["localedef", "--force", "--quiet", "-f", LIBC_CHARSETS[encoding], folder],
                       input=b'LC_CTYPE\ncopy "tr_TR"\nEND LC_CTYPE\n', umask=0o022, check=False)
    return name


def create_collations(connection: Connection) -> list[str]:
    """Returns the names of those that can be used."""
    names = ['"C"']
    encoding = connection.value("SHOW server_encoding")
    if encoding in LIBC_CHARSETS:
        connection.rows(f"CREATE COLLATION libc_turkish (locale = '{turkish_locale(encoding)}')")
        names.append("libc_turkish")
    return names + [name for name, options in OPTIONAL.items()
                    if (name != "libc_c" or encoding == "UTF8") and not errors(connection.exchange(
                        f"CREATE COLLATION {name} ({options}); SELECT lower('A' COLLATE {name})"))]
