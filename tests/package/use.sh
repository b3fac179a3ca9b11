#!/usr/bin/env bash
# Builds and runs the programs in user/ as a user of the library would, outside the checkout.
#
# Usage: use.sh find_package|pkg_config|static|musl|subproject|deb BUILD_DIR LIBDIR VERSION
#
# CMAKE, CC, CXX, CFLAGS and CXXFLAGS name the tools and flags that the library was built with.
set -euo pipefail

use=$1 build=$2 libdir=$3 version=$4
# shellcheck source=tests/package/outside.sh
source "$(dirname "$0")/outside.sh"
sample=$checkout/corpus/samples/inline_pglz_text
cp -r "$checkout/tests/package/user" .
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

# link_plugin COMPILER [LIBRARY...]: makes a shared object of from_c.c and all of the archive.
link_plugin() {
  "$1" -shared -fPIC -Imoved/include user/from_c.c -o plugin.so -Wl,--no-undefined \
    -Wl,--whole-archive "moved/$libdir/libpglz.a" -Wl,--no-whole-archive "${@:2}"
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
  static)
    install_and_move
    export PKG_CONFIG_PATH=$work/moved/$libdir/pkgconfig
    read -ra needed < <(pkg-config --static --libs-only-l libpglz | sed 's/-lpglz//')
    link_plugin "$CC" "${needed[@]}"
    exported=$(nm --dynamic --defined-only --demangle plugin.so)
    [[ $exported == *' main'* && $exported != *pglz* ]]

    read -ra flags < <(pkg-config --static --cflags --libs libpglz)
    "$CC" -static user/reader.c -o reader "${flags[@]}"
    ./reader <"$sample.datum" | cmp - "$sample.plain"
    linked=$(nm --demangle reader)
    [[ $linked == *pglz::decode::* && $linked != *pglz::encode::* ]]
    ;;
  musl)
    install_and_move
    mapfile -t needed < <(sed -nE 's/^PGLZ_(LZ4|ZSTD)_LIBRARY:FILEPATH=(.*)\.so$/\2.a/p' \
      "$build/CMakeCache.txt")
    link_plugin musl-gcc "${needed[@]}" -Wl,--exclude-libs,ALL
    musl-gcc -o from_plugin "$work/plugin.so"
    run static ./from_plugin
    musl-gcc -static -Imoved/include user/from_c.c -o c_static "moved/$libdir/libpglz.a" "${needed[@]}"
    run static ./c_static
    ;;
  subproject)
    "$checkout/scripts/bundle" bundle
    commit_folder bundle
    options=("-DPGLZ_URL=file://$work/bundle" --no-warn-unused-cli -DCMAKE_UNITY_BUILD=ON
      -DCMAKE_DISABLE_FIND_PACKAGE_{xsimd,doctest,CLI11,nlohmann_json}"=ON")
    "$CMAKE" -S user -B sub "${options[@]}" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    # Without a build type the library is optimised, and the parent's own code is left as it was.
    grep -qE -- '-O3 .* -o \S*/pglz_dropin.dir/' sub/compile_commands.json
    own=$(grep -E -- ' -o \S*/from_c.dir/' sub/compile_commands.json)
    [[ $own != *-O3* ]]
    # The parent's flags win, which saves this test some time.
    "$CMAKE" sub "-DCMAKE_CXX_FLAGS=$CXXFLAGS -O0"
    "$CMAKE" --build sub --target from_c
    run static sub/from_c
    grep -q third_party/xsimd/include sub/compile_commands.json
    grep -q third_party/xxhash/include sub/compile_commands.json
    "$CMAKE" sub -DWITH_CXX=ON
    "$CMAKE" --build sub --target from_cpp
    run static sub/from_cpp
    [[ -z $(find sub/_deps/pglz-build -name '*.o' ! -path '*/pglz_archive_objects.dir/*') ]]
    # To compile the library again would only take time, so ask what would be built.
    [[ $("$CMAKE" --build sub --target from_c_shared -- -n 2>&1) == *pglz_objects.dir* ]]
    "$CMAKE" --install sub --prefix "$work/installed"
    [[ ! -e installed ]]

    # A parent's own xsimd is preferred, and the bundle needs no parent. Configuring shows both.
    "$CMAKE" sub "-DOWN_XSIMD=$work/bundle/third_party/xsimd/include"
    grep -q "$work/bundle/third_party/xsimd/include" sub/compile_commands.json
    "$CMAKE" -S bundle -B alone "${options[@]}"
    ;;
  deb)
    "$(dirname "$CMAKE")/cpack" --config "$build/CPackConfig.cmake" -B .
    "$checkout/tests/package/run_deb.sh" "$work"/pglz_"$version"_*.deb
    if grep -q '^PGLZ_POSTGRES:BOOL=ON' "$build/CMakeCache.txt"; then
      "$checkout/tests/package/run_deb.sh" "$work"/postgresql-*-pglz_"$version"_*.deb
    fi
    ;;
  *) exit 2 ;;
esac
