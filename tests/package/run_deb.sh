#!/usr/bin/env bash
# Unpacks one of our Debian packages outside the checkout, and runs what it holds.
#
# Usage: run_deb.sh PACKAGE
#
# For the extension's package, PG_CONFIG names the server that it was built for.
set -euo pipefail

package=$(realpath "$1")
# shellcheck source=tests/package/outside.sh
source "$(dirname "$0")/outside.sh"
set -x
name=$(dpkg-deb --field "$package" Package)
version=$(dpkg-deb --field "$package" Version)
[[ $(dpkg-deb --field "$package" Depends) == *libc6* ]]
dpkg-deb --extract "$package" .

if [[ $name == pglz ]]; then
  libdir=$(dirname "$(find "$work/usr" -name libpglz.a)")
  ls "$libdir"/{libpglz.{so,so.0},pkgconfig/libpglz.pc,cmake/pglz/pglzConfig.cmake}
  diff -r "$checkout/pglz/include" usr/include
  cmp "$checkout/docs/pglz.1" usr/share/man/man1/pglz.1
  [[ $(usr/bin/pglz --version) == "pglz $version" ]]
  usr/bin/pglz compress "$checkout/LICENSE" | usr/bin/pglz decompress | cmp - "$checkout/LICENSE"
  "${CC:-cc}" -Iusr/include "$checkout/tests/package/user/from_c.c" -o from_c "-L$libdir" -lpglz
  [[ $(LD_LIBRARY_PATH=$libdir ./from_c) == "$version" ]]
else
  ls ".$("${PG_CONFIG:-pg_config}" --pkglibdir)/pglz.so"
  read -r _ release _ < <("${PG_CONFIG:-pg_config}" --version)
  [[ $("${PG_CONFIG:-pg_config}" --bindir) != /usr/lib/postgresql/* || $release != *.* ||
    $(dpkg-deb --field "$package" Depends) == *"${name%-pglz} (>= $release)"* ]]
  answer=$("$checkout/scripts/with-extension" "$package" psql -XqAt -v ON_ERROR_STOP=1 <<'END'
CREATE EXTENSION pglz;
CREATE TABLE t AS SELECT pglz_compress(repeat('one fish, ', 9000) || 'the end') AS v;
SELECT 'postgresql-' || current_setting('server_version_num')::int / 10000 || '-pglz',
  pglz_substr(v, 90001, 7), pg_column_size(v) < 9000 FROM t;
END
  )
  [[ $answer == "$name|the end|t" ]]
fi
