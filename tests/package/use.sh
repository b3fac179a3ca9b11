#!/usr/bin/env bash
# Builds and runs the programs in user/ as a user of the library would, outside the checkout.
#
# Usage: use.sh find_package|pkg_config|subproject BUILD_DIR LIBDIR VERSION
#
# CMAKE, CC, CXX, CFLAGS and CXXFLAGS name the tools and flags that the library was built with.
set -euo pipefail

use=$1 build=$2 libdir=$3 version=$4
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checkout/tests/package/user" "$work"
cd "$work"
set -x

# Moving the installation shows that no file in it holds its path.
install_and_move() {
  "$CMAKE" --install "$build" --prefix "$work/installed"
  mv installed moved
}

# run static|shared PROGRAM
run() {
  local kind=static
  [[ $(readelf --dynamic "$2") != *'[libpglz.so.0]'* ]] || kind=shared
  [[ $kind == "$1" ]]
  [[ $("$2") == "$version" ]]
}

build_with_cmake() {
  "$CMAKE" -S user -B "$@"
  "$CMAKE" --build "$1"
}

case $use in
  find_package)
    install_and_move
    build_with_cmake c "-DCMAKE_PREFIX_PATH=$work/moved"
    run static c/from_c
    run shared c/from_c_shared
    build_with_cmake cpp "-DCMAKE_PREFIX_PATH=$work/moved" -DWITH_CXX=ON -DBUILD_SHARED_LIBS=ON
    run shared cpp/from_cpp
    run static cpp/from_c_static
    ;;
  pkg_config)
    install_and_move
    export PKG_CONFIG_PATH=$work/moved/$libdir/pkgconfig LD_LIBRARY_PATH=$work/moved/$libdir
    pkg-config --exact-version "$version" libpglz
    read -ra c <<<"$CFLAGS -std=c99 -pedantic -Wall -Wextra -Werror $(pkg-config --cflags libpglz)"
    read -ra cpp <<<"$CXXFLAGS -std=c++20 -Wall -Wextra -Werror $(pkg-config --cflags libpglz)"
    read -ra shared < <(pkg-config --libs libpglz)
    read -ra static < <(pkg-config --static --libs libpglz)
    "$CC" "${c[@]}" user/from_c.c -o c_shared "${shared[@]}"
    run shared ./c_shared
    # With the whole archive, no object can hide a need for a library that isn't listed.
    "$CC" "${c[@]}" user/from_c.c -o c_static -Wl,-Bstatic \
      -Wl,--whole-archive "$LD_LIBRARY_PATH/libpglz.a" -Wl,--no-whole-archive \
      "${static[@]}" -Wl,-Bdynamic
    run static ./c_static
    "$CXX" "${cpp[@]}" user/from_cpp.cpp -o cpp_shared "${shared[@]}"
    run shared ./cpp_shared
    ;;
  subproject)
    build_with_cmake sub "-DPGLZ_CHECKOUT=$checkout" --no-warn-unused-cli \
      -DCMAKE_DISABLE_FIND_PACKAGE_{doctest,benchmark,CLI11,nlohmann_json}=ON
    run static sub/from_c
    run shared sub/from_c_shared
    [[ -z $(find sub/_deps -type f -executable ! -name 'libpglz.so*') ]]
    ;;
  *) exit 2 ;;
esac
