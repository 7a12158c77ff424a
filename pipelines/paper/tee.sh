#!/usr/bin/env bash
# Gives each command a copy of standard input. Unlike `tee >(COMMAND)`, it waits for all of them, and fails
# if any does.
# Usage: tee.sh 'COMMAND'...
set -euo pipefail
if (($# == 1)); then
	eval "$1"
else
	{ tee /dev/fd/3 | eval "$1" >&2; } 3>&1 | "$0" "${@:2}"
fi
