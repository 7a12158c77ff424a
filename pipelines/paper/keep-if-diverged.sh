#!/usr/bin/env bash
# Runs after `walrus-rollout --keep-partial` has exited with a failure. If a rollout diverged, it writes the
# step to FOLDER/diverged, and cuts all the folder's rollouts there. After any other failure it fails too.
# Usage: keep-if-diverged.sh FOLDER
set -euo pipefail
[[ -e $1/00.nc ]]
"$(dirname "$0")/diverged.sh" "$1"/*.nc >"$1/diverged"
"$(dirname "$0")/trim.sh" "$1"/*.nc
