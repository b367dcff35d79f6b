#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
. scripts/toolchain.sh

use_development_node
install_dependencies all --include=dev
exec node_modules/.bin/vitest run --config bench/vitest.config.js "$@"
