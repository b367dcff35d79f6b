# Sourced from the repository's root. Leaves the dependencies installed.

node_is_at_least() {
  node -e 'const [a, b] = process.versions.node.split(".").map(Number), [c, d] = process.argv[1].split(".").map(Number);
    process.exit(a > c || (a === c && b >= d) ? 0 : 1)' "$1" 2>/dev/null
}

# install_dependencies SCOPE [FLAG]: `npm ci`, unless this lock file is installed with that scope or all.
install_dependencies() {
  for scope in all "$1"; do
    cmp -s package-lock.json "node_modules/.installed-$scope" && return
  done
  npm ci --no-audit --no-fund --loglevel=error ${2:-}
  cp package-lock.json "node_modules/.installed-$1"
}

# conda_tool NAME PACKAGE...: installs from conda-forge into .tools/NAME, once.
conda_tool() {
  prefix="$PWD/.tools/$1"
  shift
  [ -e "$prefix/.complete" ] && return
  command -v micromamba >/dev/null || return 1
  echo "Installing $* from conda-forge into $prefix" >&2
  rm -rf "$prefix"
  micromamba create --yes --quiet --root-prefix "$PWD/.tools/mamba" --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 &&
    touch "$prefix/.complete"
}

# Pi and vitest need Node 22.19. Maestro itself is still tested on the Node that was here first.
use_development_node() {
  if node_is_at_least 20.19; then export MAESTRO_TEST_NODE="${MAESTRO_TEST_NODE:-$(node -p process.execPath)}"; fi
  node_is_at_least 22.19 && return
  if ! conda_tool node nodejs=24; then
    echo "The tests need Node 22.19 or later. Install that, or put micromamba on the PATH and this fetches it." >&2
    exit 1
  fi
  PATH="$PWD/.tools/node/bin:$PATH"
}

# add_test_tool NAME LOCATE PACKAGE...: puts a program's folder on the tests' PATH. LOCATE prints the
# folder of an installed one; version managers' shims would not work in the tests' clean environment.
add_test_tool() {
  name=$1
  if ! folder=$(eval "$2" 2>/dev/null); then
    shift 2
    if ! conda_tool "$name" "$@"; then
      echo "The tests need $name. Install it, or put micromamba on the PATH and this fetches it." >&2
      exit 1
    fi
    folder="$PWD/.tools/$name/bin"
  fi
  export MAESTRO_TEST_PATH="${MAESTRO_TEST_PATH:+$MAESTRO_TEST_PATH:}$folder"
}

folder_of() {
  found=$(command -v "$1") && dirname "$found"
}

# The toolchains that proofs are tested on, and two programs that check the product from outside.
use_test_tools() {
  add_test_tool pytest 'python3 -c "import os, pytest, sys; print(os.path.dirname(sys.executable))"' pytest
  add_test_tool cargo 'sysroot=$(rustc --print sysroot) && echo "$sysroot/bin"' rust
  add_test_tool cc 'folder_of cc' c-compiler
  add_test_tool make 'folder_of make' make
  add_test_tool tmux 'folder_of tmux' tmux
  add_test_tool actionlint 'folder_of actionlint' actionlint
}
