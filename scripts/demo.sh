#!/bin/sh
set -eu
cd "$(dirname "$0")/.."
. scripts/toolchain.sh

install_dependencies runtime --omit=dev
exec node bin/maestro.cjs demo "$@"
