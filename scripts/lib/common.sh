# shellcheck shell=bash
# What the scripts share: installing packages, and building. Sets $root to the checkout.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

say() {
  echo "==> $*" >&2
}

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

# A script's help is the comment at its top.
show_help_if_asked() {
  [[ ${1-} == -h || ${1-} == --help ]] || return 0
  sed -nE '1d; /^# shellcheck/q; /^#/!q; s/^# ?//p' "$0"
  exit
}

# Debian's names, except that postgresql-server-dev stands for the package of the server's version.
declare -A package_sets=(
  [build]="g++ cmake ninja-build pkg-config libxsimd-dev liblz4-dev libxxhash-dev libcli11-dev
           nlohmann-json3-dev libzstd-dev"
  [test]="make doctest-dev libsimde-dev postgresql
          postgresql-server-dev python3 binutils git dpkg-dev file musl-tools locales
          pgbouncer python3-psycopg"
  [sanitizers]="clang libclang-rt-dev llvm"
  [server-source]="bzip2 make bison flex perl libicu-dev"
  [lint]="clang clang-format clang-tidy-22 shellcheck flake8 mypy g++-aarch64-linux-gnu"
)

# A PostgreSQL that is already there counts, whichever package or prefix it came from.
has_package() {
  local pg_config=${PG_CONFIG:-pg_config}
  case $1 in
    postgresql) [[ -x $("$pg_config" --bindir)/initdb ]] ;;
    postgresql-server-dev) [[ -e $("$pg_config" --includedir-server)/postgres.h ]] ;;
    *) dpkg-query --show --showformat '${db:Status-Status}\n' "$1" | grep -x installed ;;
  esac >/dev/null 2>&1
}

# The major version of the installed PostgreSQL server, or else of the one that apt would install.
postgres_major_version() {
  if has_package postgresql; then
    "${PG_CONFIG:-pg_config}" --version | sed -E 's/^[^0-9]*([0-9]+).*/\1/'
  else
    LC_ALL=C apt-cache depends postgresql | sed -nE 's/.*Depends: postgresql-([0-9]+)$/\1/p'
  fi
}

# install_packages NAME...: installs those that are missing. A name is a package or a set above.
install_packages() {
  local name wanted=() missing=() as_root=()
  for name; do
    # shellcheck disable=SC2206 # A set is a list of words.
    wanted+=(${package_sets[$name]:-$name})
  done
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "Without apt nothing is installed. This needs what Debian calls: ${wanted[*]}"
    return
  fi
  for name in "${wanted[@]}"; do
    has_package "$name" || missing+=("$name")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "there is no sudo. As root, install: ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get --quiet --yes
    --option DPkg::Lock::Timeout=300)
  "${apt[@]}" update >&2 || say "Some package lists weren't updated; trying with the others"
  missing=("${missing[@]/postgresql-server-dev/postgresql-server-dev-$(postgres_major_version)}")
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 ||
    fail "can't install: ${missing[*]}"
}

job_count() {
  echo "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
}

# CMake options that compile many sources at once, which takes half the time when all are new.
# shellcheck disable=SC2034 # For the scripts that source this.
unity_build=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=20)

# Those for build-sanitizers. Line tables are enough for a readable report, and build much faster than
# full debug information. clang instruments the vector kernels in less time than gcc. The check of
# function types needs the C++ runtime, without which the drop-in must link.
sanitizer_flags="-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined"
sanitizer_flags+=" -fno-sanitize=function -fno-sanitize-recover=all"
# shellcheck disable=SC2034 # For the scripts that source this.
sanitizer_build=("${unity_build[@]}" -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++
  -DCMAKE_BUILD_TYPE=None "-DCMAKE_C_FLAGS=$sanitizer_flags" "-DCMAKE_CXX_FLAGS=$sanitizer_flags"
  -DPGLZ_BENCHMARKS=OFF -DPGLZ_SHARED=OFF)

# configure FOLDER [CMAKE_OPTION...]
configure() {
  local folder=$1 generator="Unix Makefiles"
  shift
  ! command -v ninja >/dev/null || generator=Ninja
  CMAKE_GENERATOR=${CMAKE_GENERATOR:-$generator} cmake -S "$root" -B "$folder" \
    ${PG_CONFIG:+"-DPG_CONFIG=$PG_CONFIG"} "$@" >/dev/null
}

# build FOLDER [TARGET...]
build() {
  local folder=$1
  shift
  cmake --build "$folder" --parallel "$(job_count)" ${1:+--target} "$@" >&2
}

# run_tests FOLDER [CTEST_OPTION...]
run_tests() {
  local folder=$1
  shift
  ctest --test-dir "$folder" --parallel "$(job_count)" --output-on-failure --no-tests=error "$@"
}

# run_each COMMAND NAME...: runs it for each name, also after a failure, and then sums up.
run_each() {
  local command=$1 name start verdict status=0 summary=()
  shift
  for name; do
    say "Running $name"
    start=$SECONDS verdict=passed
    "$command" "$name" || verdict=FAILED status=1
    summary+=("$name $verdict in $((SECONDS - start)) s")
  done
  printf '%s\n' "${summary[@]}"
  return $status
}
