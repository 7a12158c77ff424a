# shellcheck shell=bash
# For the benchmarks. A script sets `pattern`, which picks its rows, and sources this. It then runs in
# an empty folder, with the tools on PATH, and ends with `exit $status`. It needs GNU time,
# which bootstrap installs.
#   BIN     the tools (default: ./bin)
#   PYTHON  an interpreter with the peers (default: python3)
# shellcheck disable=SC2034 # the scripts use these
set -u
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH=${BIN:-$PWD/bin}:$PATH
python=(env -u LD_LIBRARY_PATH "${PYTHON:-python3}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
status=0
LIMIT=20

# wanted NAME
wanted() {
	[[ $1 =~ ${pattern:-.} ]] && echo "timing: $1" >&2
}

# python_has MODULE: otherwise says that this peer is skipped.
python_has() {
	"${python[@]}" -c "import $1" 2>/dev/null && return
	echo "  Skipped $1, which ${python[-1]} lacks (set PYTHON)."
	false
}

# cost COMMAND...: prints the seconds and the peak megabytes of the best of three runs, or of those
# that start within ten seconds; nothing if it fails. A run is stopped at $LIMIT, which is then a
# lower bound. Files named out* are removed before each, and its output is left in `printed`.
cost() {
	local start end=$((EPOCHSECONDS + 10))
	for _ in 1 2 3; do
		((EPOCHSECONDS < end)) || break
		rm -rf out*
		start=$EPOCHREALTIME
		env time -q -f %M -o peak timeout "$LIMIT" "$@" >"${PRINTED:-printed}" 2>messages ||
			(($? == 124)) || { cat messages >&2 && return; }
		echo "$start $EPOCHREALTIME $(<peak)"
	done | awk 'NR == 1 || $2 - $1 < best { best = $2 - $1; peak = $3 }
		END { if (NR) print best, peak / 1000 }'
}

# cost_heading TITLE
cost_heading() {
	printf '\n%-62s %8s %7s %7s %7s\n' "$1" Seconds MB Ratio 'of MB'
}

# cost_row LABEL COST [OUR_COST]: a row of ours, which must not have failed, or a peer's with ratios.
cost_row() {
	[[ $2 || $# == 3 ]] || status=1
	awk -v label="$1" -v cost="$2" -v our_cost="${3:-}" -v limit="$LIMIT" 'BEGIN {
		printf "%-62s", label
		if (!split(cost, its, " ")) { printf " %8s\n", "FAILED"; exit }
		printf " %8.3f %7.0f", its[1], its[2]
		if (split(our_cost, ours, " ")) printf " %7.2f %7.2f", its[1] / ours[1], its[2] / ours[2]
		print (its[1] >= limit ? "  or more: stopped" : "")
	}'
}
