#!/usr/bin/env bash
# Prints a table with a row for each run of a sweep, whose folder is named KIND_VALUE_CELLS_SEED.
# Usage: sweep-table.sh FOLDER...
set -euo pipefail

# cell COLUMN TABLE prints that column of the table's first row.
cell() {
	awk -F, -v name="$1" 'NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i } NR == 2 { print $column[name] }' "$2"
}

echo value,cells,seed,alpha,kappa_eff
for run; do
	IFS=_ read -r _ value cells seed <<<"$run"
	echo "$value,$cells,$seed,$(cell alpha "$run/alpha.csv"),$(cell kappa_eff "$run/energy.csv")"
done
