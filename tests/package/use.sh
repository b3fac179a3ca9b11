#!/usr/bin/env bash
# Builds and runs the programs in user/ as a user of the library would, outside the checkout.
#
# Usage: use.sh find_package|pkg_config|subproject|deb BUILD_DIR LIBDIR VERSION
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

# A repository of the working tree, which may have changes or be no clone at all.
commit_checkout() {
  mkdir repository
  cp -R "$checkout"/{CMakeLists.txt,LICENSE,bench,cmake,pglz,tests} repository
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  git -C repository init --quiet --initial-branch main
  git -C repository add .
  git -C repository -c user.name=test -c user.email=test@invalid commit --quiet --message test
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
    "$CXX" "${cpp[@]}" user/from_cpp.cpp -o cpp_static -Wl,-Bstatic "${static[@]}" -Wl,-Bdynamic
    run static ./cpp_static
    ;;
  subproject)
    commit_checkout
    build_with_cmake sub "-DPGLZ_URL=file://$work/repository" --no-warn-unused-cli \
      -DCMAKE_DISABLE_FIND_PACKAGE_{doctest,benchmark,CLI11,nlohmann_json}=ON
    run static sub/from_c
    run shared sub/from_c_shared
    build_with_cmake sub -DWITH_CXX=ON
    run static sub/from_cpp
    [[ -z $(find sub/_deps/pglz-build -name '*.o' ! -path '*/pglz_objects.dir/*') ]]
    "$CMAKE" --install sub --prefix "$work/installed"
    [[ ! -e installed ]]
    ;;
  deb)
    "$(dirname "$CMAKE")/cpack" --config "$build/CPackConfig.cmake" -B .
    [[ $(dpkg-deb --field pglz_*.deb Version) == "$version" ]]
    dpkg-deb --extract pglz_*.deb .
    ls "usr/$libdir"/{libpglz.{a,so,so.0},pkgconfig/libpglz.pc,cmake/pglz/pglzConfig.cmake}
    diff -r "$checkout/pglz/include" usr/include
    cmp "$checkout/pglz/cli/pglz.1" usr/share/man/man1/pglz.1
    [[ $(usr/bin/pglz --version) == "pglz $version" ]]
    usr/bin/pglz compress "$checkout/LICENSE" | usr/bin/pglz decompress | cmp - "$checkout/LICENSE"
    ;;
  *) exit 2 ;;
esac
