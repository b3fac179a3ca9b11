# shellcheck shell=bash
# The tools that build and test the Rust crate. Needs common.sh.

# use_rust_tools [clippy] [fmt]: a Rust that is already there counts, wherever it came from.
use_rust_tools() {
  local -A packages=([clippy]=rust-clippy [fmt]=rustfmt)
  local tool wanted=(librust-cc-dev)
  command -v cargo >/dev/null || wanted+=(cargo)
  for tool; do
    cargo "$tool" --version >/dev/null 2>&1 || wanted+=("${packages[$tool]}")
  done
  install_packages "${wanted[@]}"
}

# offline_cargo COMMAND [ARGUMENT...]: takes crates from Debian's packages.
offline_cargo() {
  cargo "$1" --offline --config 'source.crates-io.replace-with="debian"' \
    --config 'source.debian.directory="/usr/share/cargo/registry"' "${@:2}"
}
