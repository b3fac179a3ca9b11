# shellcheck shell=bash
# Gets PostgreSQL servers of every supported version, without installing any for good.
# shellcheck disable=SC2154 # common.sh sets $root.

# shellcheck disable=SC2034 # For the scripts that source this.
supported_servers=(14 15 16 17 18 19)
# Debian's stable release keeps its source, and it has all that the extension treats apart.
checked_version=17
servers_folder=${PGLZ_SERVERS:-/tmp/pglz-servers}

# use_suites FOLDER SUITE...: sets $apt_options so that apt sees only those Debian suites, on the
# mirror that this machine uses, and keeps their lists in FOLDER.
use_suites() {
  local folder=$1 mirror suite kind
  shift
  # shellcheck disable=SC2016 # apt expands it.
  mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
  [[ $mirror ]] || fail "apt knows no Debian mirror; run apt-get update"
  mkdir -p "$folder/lists/partial"
  for suite; do
    for kind in deb deb-src; do
      echo "$kind [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done
  done >"$folder/sources.list"
  apt_options=(--quiet --quiet -o "Dir::Etc::SourceList=$folder/sources.list"
    -o Dir::Etc::SourceParts=/dev/null -o "Dir::State::Lists=$folder/lists"
    -o Dir::State::status=/dev/null -o "Dir::Cache=$folder" -o APT::Sandbox::User="$(id -un)")
  apt-get "${apt_options[@]}" update
}

# unpack_experimental VERSION FOLDER: Debian's package needs a newer C library than this machine may
# have. So it is unpacked with its libraries, and its programs are pointed at those.
unpack_experimental() {
  local version=$1 folder=$2 package packages program loader libraries
  install_packages patchelf
  use_suites "$folder/apt" sid experimental || return
  mapfile -t packages < <(apt-cache "${apt_options[@]}" depends --recurse --important \
    "postgresql-$version" | grep -E '^z?lib')
  (cd "$folder/apt" && apt-get "${apt_options[@]}" download "${packages[@]}" \
    postgresql-{,client-,server-dev-}"$version" libpq-dev) || return
  for package in "$folder"/apt/*.deb; do
    dpkg-deb --extract "$package" "$folder/root"
  done
  rm -rf "$folder/apt"
  loader=$(find "$folder/root/usr/lib" -name 'ld-linux*' -type f | head -n 1)
  libraries=$(dirname "$loader")
  while IFS= read -r program; do
    ! patchelf --print-interpreter "$program" >/dev/null 2>&1 ||
      patchelf --set-interpreter "$loader" --force-rpath --set-rpath "$libraries" "$program"
  done < <(find "$folder/root/usr/lib/postgresql" -type f -executable)
  ln -s "root/usr/lib/postgresql/$version/bin" "$folder/bin"
}

# download_source VERSION FOLDER: unpacks the source as FOLDER/tree. If Debian lacks that minor
# version, it is the newest that Debian has.
download_source() {
  local package=postgresql-${1%%[!0-9]*} exact
  install_packages bzip2
  say "Getting the source of PostgreSQL $1 into $2"
  use_suites "$2/apt" oldstable stable sid experimental || return
  # A stable release gets its minor versions as security updates first.
  # shellcheck disable=SC2016 # apt expands it.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(SUITE) main' 'Label: Debian-Security' |
    sort -u >>"$2/apt/sources.list"
  apt-get "${apt_options[@]}" update || return
  exact=$(apt-cache "${apt_options[@]}" showsrc --only-source "$package" |
    sed -n "s/^Version: \($1-.*\)/=\1/p" | head -n 1)
  (cd "$2/apt" && apt-get "${apt_options[@]}" source --download-only "$package$exact") &&
    mkdir -p "$2/apt/tree" &&
    tar --extract --strip-components 1 --directory "$2/apt/tree" --file "$2"/apt/*.orig.tar.bz2 &&
    mv "$2/apt/tree" "$2/tree" && rm -r "$2/apt"
}

# write_valgrind_headers FOLDER: a server that is built with USE_VALGRIND says which bytes may be
# touched: those that palloc was asked for, until they are freed, and a shared buffer while it is
# pinned. These headers pass that on to ASan, which would otherwise see only palloc's large blocks.
write_valgrind_headers() {
  local name
  mkdir -p "$1/valgrind"
  echo '#include "memcheck.h"' >"$1/valgrind/valgrind.h"
  cat >"$1/valgrind/memcheck.h" <<'END'
#include <sanitizer/asan_interface.h>
#define VALGRIND_MAKE_MEM_NOACCESS __asan_poison_memory_region
#define VALGRIND_MAKE_MEM_DEFINED __asan_unpoison_memory_region
#define VALGRIND_MAKE_MEM_UNDEFINED __asan_unpoison_memory_region
#define VALGRIND_MEMPOOL_ALLOC(pool, at, size) __asan_unpoison_memory_region(at, size)
#define VALGRIND_MEMPOOL_CHANGE(pool, old, at, size) __asan_unpoison_memory_region(at, size)
#define VALGRIND_COUNT_ERRORS 0
END
  # With assertions, the server also marks what it frees as NOACCESS.
  for name in MEMPOOL_{FREE,TRIM} {CREATE,DESTROY}_MEMPOOL CHECK_MEM_IS_DEFINED PRINTF; do
    echo "#define VALGRIND_$name(...) ((void)0)"
  done >>"$1/valgrind/memcheck.h"
}

# build_checked_server FOLDER: a server with assertions, for an extension that clang has built with
# ASan and UBSan. The server is linked with their runtime and tells it about palloc's chunks, but is
# not instrumented itself: that would take several times as long, and check no more of our code.
build_checked_server() (
  local module
  install_packages sanitizers server-source
  rm -rf "$1"
  download_source "$checked_version" "$1" && cd "$1/tree" || exit
  write_valgrind_headers "$1/include"
  say "Building PostgreSQL $checked_version with assertions"
  {
    ./configure --prefix="$1/postgresql" --enable-cassert --with-lz4 --without-readline \
      --without-zlib CC=clang CFLAGS="-O1 -fno-omit-frame-pointer" \
      CPPFLAGS="-DUSE_VALGRIND -I$1/include" &&
      echo "LDFLAGS_EX_BE += -fsanitize=address,undefined" >src/Makefile.custom &&
      make --jobs "$(job_count)" install &&
      for module in amcheck auto_explain pageinspect pg_buffercache pg_stat_statements; do
        make --directory "contrib/$module" --jobs "$(job_count)" install || exit
      done
  } >"$1/build.log" 2>&1 || { tail -n 40 "$1/build.log" && exit 1; }
  rm -rf "$1/tree"
  ln -s postgresql/bin "$1/bin"
)

# server_config VERSION: prints the path of a pg_config of that major version. It is this machine's
# own, or else conda-forge's, or else that of Debian experimental. The version `checked` is built.
server_config() {
  local version=$1 folder=$servers_folder/$1
  if [[ -x /usr/lib/postgresql/$version/bin/initdb &&
    -e /usr/include/postgresql/$version/server/postgres.h ]]; then
    folder=/usr/lib/postgresql/$version
  elif [[ $version == checked && ! -x $folder/bin/pg_config ]]; then
    build_checked_server "$folder" >&2 || fail "can't build a server with assertions"
  elif [[ ! -x $folder/bin/pg_config ]]; then
    say "Getting PostgreSQL $version into $folder"
    command -v micromamba >/dev/null || fail "other versions come from conda-forge: install micromamba"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
      "postgresql=$version" >/dev/null 2>&1 || unpack_experimental "$version" "$folder" >&2 ||
      fail "can't get PostgreSQL $version"
  fi
  realpath "$folder/bin/pg_config"
}

# build_extension VERSION|PG_CONFIG: sets $pg_config, and $extension_build to the build folder. One
# folder serves every version in turn, so that the library is compiled only once.
build_extension() {
  local options=()
  pg_config=$1
  [[ -x $pg_config ]] || pg_config=$(server_config "$1") || return
  extension_build=${BUILD_DIR:-$root/build-servers}
  if [[ $1 == checked ]]; then
    extension_build=$root/build-sanitizers
    options=("${sanitizer_build[@]}")
  elif [[ ! -d $extension_build ]]; then
    options=(-DPGLZ_BENCHMARKS=OFF)
  fi
  PG_CONFIG=$pg_config configure "$extension_build" -DPGLZ_POSTGRES=ON -DPGLZ_WERROR=ON \
    "${options[@]}" && build "$extension_build" pglz_extension pglz_command
}
