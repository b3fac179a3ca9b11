#!/usr/bin/env bash
# Installs the extension as an administrator would, but below a temporary folder.
#
# Usage: run_make.sh reuse BUILD_DIR VERSION   from a finished build, which takes seconds
#        run_make.sh pgxn                      from an archive of the bundle, by pgxnclient
#
# PG_CONFIG names the server.
set -euo pipefail

# shellcheck source=tests/package/outside.sh
source "$(dirname "$0")/outside.sh"
server=$(command -v "${PG_CONFIG:-pg_config}")
module=$("$server" --pkglibdir)/pglz.so
scripts=$("$server" --sharedir)/extension
unset PG_CONFIG BUILD_DIR MAKEFLAGS
set -x

check_installed() {
  nm --dynamic "$1$module" | grep ' T _PG_init'
  mkdir expected
  cp "$checkout"/pglz/postgres/{pglz.control,sql/pglz--*.sql} expected
  diff -r expected "$1$scripts"
}

# fails_with TEXT COMMAND...
fails_with() {
  if "${@:2}" 2>errors; then return 1; fi
  grep -F "$1" errors
}

"$checkout/scripts/bundle" pglz
case $1 in
  reuse)
    # Without PG_CONFIG, as under sudo, the files go to the server that was built for.
    mkdir other
    printf '#!/bin/sh\necho "PostgreSQL 17.2"\n' >other/pg_config
    chmod +x other/pg_config
    PATH=$work/other:$PATH make -C "$checkout" install "BUILD_DIR=$2" "DESTDIR=$work/two words"
    check_installed "two words"
    make -C pglz uninstall "PG_CONFIG=$server" "DESTDIR=$work/two words"
    [[ -z $(find "two words" -type f) ]]

    fails_with 'There is no nowhere/pg_config' make -C pglz PG_CONFIG=nowhere/pg_config
    fails_with 'apt install g++ postgresql-server-dev-17' \
      env CXX=no-compiler make -C pglz PG_CONFIG=../other/pg_config
    # The bundle has all that the extension is made of. Compiling it again would only take time.
    [[ $(make -C pglz "PG_CONFIG=$server" build=true) == *"for $("$server" --version)"* ]]
    python3 -c 'import json, os, sys
meta = json.load(open("pglz/META.json"))
extension = meta["provides"]["pglz"]
assert meta["version"] == extension["version"] == sys.argv[1]
assert os.path.exists("pglz/" + extension["file"])' "$3"
    grep -Fx "default_version = '${3%.*}'" expected/pglz.control
    grep -Fx "version = \"$3\"" pglz/pglz/rust/Cargo.toml
    ;;
  pgxn)
    python3 -m zipfile --create pglz.zip pglz
    rm -r pglz
    # The optimiser would take most of the time, and scripts/test-fresh-system runs make with it.
    export CMAKE_FLAGS="-DCMAKE_BUILD_TYPE=None -DCMAKE_UNITY_BUILD=ON"
    # pgxn unpacks into TMPDIR. It asks for sudo if it can't write to the server, whatever DESTDIR is.
    TMPDIR=$work DESTDIR=$work/package pgxn install --pg_config "$server" --sudo env ./pglz.zip
    check_installed package
    mkdir package/DEBIAN
    printf '%s\n' 'Package: installed' 'Version: 0' 'Architecture: all' 'Maintainer: none' \
      'Description: what pgxn installed, in a form that scripts/with-extension takes' \
      >package/DEBIAN/control
    dpkg-deb --build -Znone package installed.deb
    PG_CONFIG=$server "$checkout/scripts/with-extension" installed.deb psql -XqAt \
      -c 'CREATE EXTENSION pglz' -c "SELECT pglz_right(pglz_compress(repeat('ab', 9000)), 3)" |
      grep -x bab
    ;;
  *) exit 2 ;;
esac
