# shellcheck shell=bash
# For tests that work outside the checkout. Sets $checkout, and enters a temporary folder, $work.

# shellcheck disable=SC2034 # The tests use it.
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
# If the caller uses ccache, this lets it see that the folder of one run is like that of the last.
export CCACHE_BASEDIR=$work CCACHE_NOHASHDIR=1

# Makes a git repository of a folder, whatever the caller's own settings are.
commit_folder() {
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_SYSTEM=/dev/null
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  git -C "$1" init --quiet --initial-branch main
  git -C "$1" add .
  git -C "$1" -c user.name=test -c user.email=test@invalid commit --quiet --message test
}
