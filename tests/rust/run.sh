#!/usr/bin/env bash
# Packs the crate from a bundle, and runs its tests and the manual's examples in what was packed.
#
# Usage: run.sh [CARGO_TEST_OPTION...]
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/rust.sh
source "$root/scripts/lib/rust.sh"
# shellcheck source=tests/package/outside.sh
source "$root/tests/package/outside.sh"

# shellcheck disable=SC2119 # It needs no linter.
use_rust_tools
unset CARGO_TARGET_DIR
[[ -z ${CMAKE_CXX_COMPILER_LAUNCHER-} ]] || export CXX="$CMAKE_CXX_COMPILER_LAUNCHER ${CXX:-c++}"
"$root/scripts/bundle" bundle
offline_cargo package --quiet --no-verify --manifest-path bundle/pglz/rust/Cargo.toml
tar --extract --file bundle/pglz/rust/target/package/pglz-toast-*.crate
rm -r bundle
cd pglz-toast-*
offline_cargo test "$@"
