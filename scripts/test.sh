#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
. scripts/toolchain.sh

use_development_node
use_test_tools
install_dependencies all --include=dev
exec node_modules/.bin/vitest run "$@"
