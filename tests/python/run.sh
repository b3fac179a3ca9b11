#!/usr/bin/env bash
# Installs the Python package outside the checkout, checks its types, and runs pytest on it.
#
# Usage: run.sh [quick|wheel|git]
#
# wheel is what scripts/build-wheel makes, and quick is the same without the optimiser. git is what pip
# makes from a git URL of the working tree.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
source "$(dirname "$0")/../../scripts/lib/common.sh"
# shellcheck source=scripts/lib/python.sh
source "$root/scripts/lib/python.sh"
# shellcheck source=tests/package/outside.sh
source "$root/tests/package/outside.sh"

install_packages mypy
use_python_tools
export PIP_ROOT_USER_ACTION=ignore
pip_install=(python3 -m pip install --quiet --no-index --no-build-isolation --no-cache-dir
  --target installed)
set -x

case ${1:-quick} in
  quick)
    export SKBUILD_CMAKE_BUILD_TYPE=None CMAKE_ARGS=${unity_build[*]}
    ;&
  wheel)
    "$root/scripts/build-wheel" dist
    "${pip_install[@]}" dist/pglz-*.whl
    ls installed/pglz-*.dist-info/licenses/third_party/{lz4,nanobind,xsimd,xxhash,zstd}/LICENSE
    needed=$(readelf --dynamic installed/pglz/_native*.so | sed -nE 's/.*NEEDED.*\[([^.]*).*/\1/p')
    [[ $needed == *libc* && -z $(sed -E '/^(libc|libm|libpthread|ld.*)$/d' <<<"$needed") ]]
    ;;
  git)
    mkdir repository
    cp -R "$root"/{CMakeLists.txt,LICENSE,pyproject.toml,bench,cmake,docs,pglz,tests} repository
    commit_folder repository
    "${pip_install[@]}" "git+file://$work/repository"
    ;;
  *) fail "unknown way to install: $1" ;;
esac

env -u PYTHONPATH MYPYPATH=installed mypy --strict --package pglz
export PYTHONPATH=$work/installed:$PYTHONPATH PYTHONDONTWRITEBYTECODE=1
"$root/scripts/with-postgres" -c autovacuum=off python3 -m pytest --quiet -p no:cacheprovider \
  "$root/tests/python"
