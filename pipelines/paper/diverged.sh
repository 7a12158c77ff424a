#!/usr/bin/env bash
# Prints the first step that any of these rollouts lacks. It fails if all are whole, or one cannot be read.
# Usage: diverged.sh FILE...
set -euo pipefail
for file; do ncdump -h "$file"; done | awk '
	/UNLIMITED/ { frames = substr($(NF - 1), 2) }
	$1 == ":context_frames" { context = $3 }
	$1 == ":rollout_steps" { steps = $3 }
	$1 == "}" && frames - context < steps + 0 && (!first || frames - context + 1 < first) { first = frames - context + 1 }
	END { if (first) print first; exit !first }'
