# shellcheck shell=bash
# The tools that build and test the Python package. Needs common.sh.

# Puts them on PYTHONPATH, for the python3 in PATH. They are installed in .cache of the checkout: from
# conda-forge where there is micromamba, and otherwise by pip.
use_python_tools() {
  local tools=(nanobind scikit-build-core pytest lz4) version prefix packages
  version=$(python3 -c 'import sysconfig; print(sysconfig.get_python_version())')
  # shellcheck disable=SC2154 # common.sh sets root.
  prefix=$root/.cache/python-$version
  packages=$prefix/lib/python$version/site-packages
  python3 -m pip --version >/dev/null 2>&1 || install_packages python3-pip
  python3 -c 'import os, sysconfig; os.stat(sysconfig.get_path("include") + "/Python.h")' \
    2>/dev/null || install_packages python3-dev

  if [[ ! -e $prefix/complete ]]; then
    say "Installing ${tools[*]} in $prefix"
    rm -rf "$prefix"
    if command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "python=$version" \
        "${tools[@]}" >&2
    else
      python3 -m pip install --quiet --target "$packages" "${tools[@]}"
    fi || fail "can't install: ${tools[*]}"
    touch "$prefix/complete"
  fi
  export PYTHONPATH=$packages${PYTHONPATH:+:$PYTHONPATH}
}
