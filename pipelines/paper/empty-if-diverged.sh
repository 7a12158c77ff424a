#!/usr/bin/env bash
# Runs after a command has failed to make TARGET. If an input is a folder of rollouts that diverged, or a
# table that was left empty for that reason, it leaves TARGET empty. Otherwise it fails too.
# Usage: empty-if-diverged.sh TARGET INPUT...
set -euo pipefail
for input in "${@:2}"; do
	if [[ -e $input/diverged || (-f $input && ! -s $input) ]]; then
		: >"$1"
		exit
	fi
done
exit 1
