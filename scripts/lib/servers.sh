# shellcheck shell=bash
# Gets PostgreSQL servers of every supported version, without installing any for good.
# shellcheck disable=SC2154 # common.sh sets $root.

# shellcheck disable=SC2034 # For the scripts that source this.
supported_servers=(14 15 16 17 18 19)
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

# server_config VERSION: prints the path of a pg_config of that major version. It is this machine's
# own, or else conda-forge's, or else that of Debian experimental.
server_config() {
  local version=$1 folder=$servers_folder/$1
  if [[ -x /usr/lib/postgresql/$version/bin/initdb &&
    -e /usr/include/postgresql/$version/server/postgres.h ]]; then
    folder=/usr/lib/postgresql/$version
  elif [[ ! -x $folder/bin/pg_config ]]; then
    say "Getting PostgreSQL $version into $folder"
    command -v micromamba >/dev/null || fail "other versions come from conda-forge: install micromamba"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
      "postgresql=$version" >/dev/null 2>&1 || unpack_experimental "$version" "$folder" >&2 ||
      fail "can't get PostgreSQL $version"
  fi
  realpath "$folder/bin/pg_config"
}

# One folder serves every version in turn, so that the library is compiled only once.
extension_build=$root/build-servers

# build_extension VERSION|PG_CONFIG: sets $pg_config too.
build_extension() {
  pg_config=$1
  [[ -x $pg_config ]] || pg_config=$(server_config "$1") || return
  PG_CONFIG=$pg_config configure "$extension_build" -DPGLZ_POSTGRES=ON -DPGLZ_WERROR=ON \
    -DPGLZ_BENCHMARKS=OFF && build "$extension_build" pglz_extension pglz_command
}
