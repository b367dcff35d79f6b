#!/bin/sh
# The tests that drive other makers' programs. Each is installed once, into .tools/.
#   sh scripts/test-agents.sh [--all] [vitest arguments]
# By default they use opencode, Neovim and Chromium; --all adds five more agents.
set -eu
cd "$(dirname "$0")/.."
. scripts/toolchain.sh

# npm_tool NAME PACKAGE@VERSION: installs into .tools/NAME, again only for another version.
npm_tool() {
  prefix="$PWD/.tools/$1"
  [ "$(cat "$prefix/.complete" 2>/dev/null)" = "$2" ] && return
  echo "Installing $2 into $prefix" >&2
  rm -rf "$prefix"
  npm install --global --prefix "$prefix" --no-audit --no-fund --loglevel=error "$2" >&2
  echo "$2" >"$prefix/.complete"
}

use_development_node
install_dependencies all --include=dev

npm_tool opencode opencode-ai@1.19.5
export MAESTRO_TEST_AGENTS=opencode
if [ "${1:-}" = --all ]; then
  shift
  npm_tool claude-code @agentclientprotocol/claude-agent-acp@0.117.1
  npm_tool codex @agentclientprotocol/codex-acp@2.14.1
  npm_tool gemini @google/gemini-cli@0.72.0
  npm_tool qwen3-coder @qwen-code/qwen-code@0.24.4
  npm_tool copilot-cli @github/copilot@1.0.102
  MAESTRO_TEST_AGENTS="opencode claude-code codex gemini qwen3-coder copilot-cli"
fi

if conda_tool nvim nvim=0.12; then
  export MAESTRO_TEST_NVIM="$PWD/.tools/nvim/bin/nvim"
elif ! MAESTRO_TEST_NVIM=$(command -v nvim); then
  echo "The tests need Neovim 0.11 or later. Install that, or put micromamba on the PATH and this fetches it." >&2
  exit 1
fi
export MAESTRO_TEST_NVIM

if ! MAESTRO_TEST_CHROMIUM=$(command -v chromium || command -v chromium-browser || command -v google-chrome); then
  echo "The tests need Chromium or Chrome on the PATH." >&2
  exit 1
fi
export MAESTRO_TEST_CHROMIUM

exec node_modules/.bin/vitest run --config vitest.agents.config.js "$@"
