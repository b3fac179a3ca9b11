#!/usr/bin/env bash
# Checks the symbols of the built libraries.
#
# Usage: symbols.sh libraries STATIC SHARED
#        symbols.sh kernels STATIC
#        symbols.sh pin SHARED     rewrites exports.txt
set -euo pipefail

export LC_ALL=C
pinned=$(dirname "$0")/exports.txt
status=0
# forbid WHAT SYMBOLS
forbid() {
  [[ $2 ]] || return 0
  printf '%s:\n%s\n' "$1" "$2" >&2
  status=1
}

# require WHAT PATTERN SYMBOLS: guards against a listing in which nothing could be found.
require() {
  grep -qE "$2" <<<"$3" || forbid "Missing" "$1"
}

names() {
  nm --format just-symbols --quiet "$@" | sort -u
}

# In the same words for every word size and standard library.
interface_of() {
  names --dynamic --defined-only --demangle "$1" |
    sed -E 's/unsigned (long long|long|int)/size_t/g; s/std::(__1::)?basic_string_view<[^)]*/std::string_view/
      s/pglz::ByteSpan<unsigned char const>/ConstBytes/g
      s/pglz::ByteSpan<unsigned char>/MutableBytes/g' | sort
}

allocating_files() {
  nm --print-file-name --undefined-only --quiet "$1" |
    sed -nE 's/^.*\.a:[a-z]+_([^.]*)\..* U (malloc|calloc|realloc|aligned_alloc|posix_memalign|mmap)$/\1/p' |
    sort -u
}

check_libraries() {
  local defined needed
  defined=$(names --extern-only --defined-only "$1")
  needed=$(names --undefined-only "$1")

  require "libpglz_decompress in $1" '^libpglz_decompress$' "$defined"
  forbid "Names that belong to PostgreSQL" "$(grep -E '^(pglz|PGLZ)_' <<<"$defined")"
  forbid "Uses of PostgreSQL's codec" "$(grep -E '^(pglz|PGLZ)_' <<<"$needed")"
  forbid "Exports that differ from exports.txt" "$(diff <(sort "$pinned") <(interface_of "$2"))"
  forbid "Members of $1 that share a name" "$(ar t "$1" | sort | uniq --repeated)"
  forbid "Files that allocate, but not those that the test 'allocations' covers" \
    "$(diff <(printf '%s\n' compress growing_buffer skip_read stream) <(allocating_files "$1"))"
  forbid "Uses of the C++ runtime" \
    "$(comm -23 <(grep -E '^(_Z|__cxa_|__gxx_)' <<<"$needed") <(echo "$defined"))"
}

# The linker keeps any one copy of a weak function, so a copy that was compiled for a newer CPU
# could end up running on an older one. A template that has the object's instruction set in its
# name is safe: code for an older CPU has no use for it.
check_kernels() {
  local symbols
  symbols=$(nm --print-file-name --defined-only --demangle --quiet "$1" | sed 's/^.*\.a://' |
    grep -E '^[^:]*(ssse3|avx2|vbmi2)[^:]*:[0-9a-f]+ [TtW] ') || true
  require "functions in an AVX2 object" '^[^:]*avx2' "$symbols"
  forbid "Weak functions in objects for newer CPUs" "$(grep -E ':[0-9a-f]+ W ' <<<"$symbols" |
    grep -viE '^[^:]*(ssse3|avx2|vbmi2)[^:]*:.*\1' | grep -vE ' W (__)?(a|ub|t)san[._]')"
}

case $1 in
  libraries) check_libraries "$2" "$3" ;;
  pin) interface_of "$2" >"$pinned" ;;
  kernels) check_kernels "$2" ;;
  *) forbid "Unknown check" "$1" ;;
esac
exit $status
