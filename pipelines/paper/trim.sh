#!/usr/bin/env bash
# Cuts flow files to the length of the shortest, so that they can be averaged.
# Usage: trim.sh FILE...
set -euo pipefail
rows=$(for file; do rti-alpha --quiet "$file" | wc -l; done | sort -n | sed -n 1p)
for file; do
	rti-slice --quiet --frames ":$((rows - 2))" -o "$file.part" "$file"
	mv "$file.part" "$file"
done
