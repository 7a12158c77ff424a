#!/usr/bin/env bash
# Times the file tools on a flow of 3.2 GB in the page cache, each beside the nearest commands of CDO
# and NCO and beside merely reading the file. Usage: tools.sh [PATTERN], where PATTERN picks tools.
#   BIN  the tools (default: ./bin)
set -u
pattern=${1:-.}
PATH=${BIN:-$PWD/bin}:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
status=0
LIMIT=20

# seconds COMMAND: the best of three runs, or of those that start within ten seconds. A run is
# stopped at $LIMIT, which is then a lower bound.
seconds() {
	local start end=$((EPOCHSECONDS + 10))
	for _ in 1 2 3; do
		((EPOCHSECONDS < end)) || break
		rm -f out*
		start=$EPOCHREALTIME
		# shellcheck disable=SC2086 # a command and its arguments
		timeout $LIMIT $1 >/dev/null 2>messages || (($? == 124)) || { cat messages >&2 && return; }
		echo "$start $EPOCHREALTIME"
	done | awk 'NR == 1 || $2 - $1 < best { best = $2 - $1 } END { if (NR) print best }'
}

# row COMMAND SECONDS [OUR SECONDS]
row() {
	awk -v command="$1" -v seconds="$2" -v ours="${3:-}" -v limit=$LIMIT 'BEGIN {
		printf "%-62s %8s", command, seconds == "" ? "FAILED" : sprintf("%.3f", seconds)
		if (seconds != "" && ours != "") printf " %7.2f", seconds / ours
		print (seconds != "" && seconds >= limit ? "  or more: stopped" : "")
	}'
}

prepare() {
	echo "timing: the file tools" >&2
	rti-gen-ic --quiet --grid 128x128x128 --steepness 1 |
		rti-dns --quiet --device cpu --until 0.95 --every 0.01 -o flow.nc || exit
	sync flow.nc
	reading=$(seconds 'cat flow.nc')
	printf '\n%-62s %8s %7s\n' '96 frames of 128x128x128' Seconds Ratio
}

# compare OUR_COMMAND PEER_COMMAND...
compare() {
	local ours peer
	[[ ${1%% *} =~ $pattern ]] || return 0
	[[ -f flow.nc ]] || prepare
	ours=$(seconds "$1")
	[[ $ours ]] || status=1
	row "$1" "$ours"
	row '  cat flow.nc' "$reading" "$ours"
	for peer in "${@:2}"; do
		if command -v "${peer%% *}" >/dev/null; then
			row "  $peer" "$(seconds "$peer")" "$ours"
		else
			echo "  Skipped ${peer%% *}, which is not installed."
		fi
	done
}

# The peers do less: CDO's blocks are one level high, and a mean profile is not yet a width.
compare 'rti-downsample --factor 2 -o out.nc flow.nc' \
	'cdo gridboxmean,2,2 -selname,c,u,v,w flow.nc out.nc'
compare 'rti-slice --y 64 -o out.nc flow.nc' \
	'ncks -v c,u,w -d y,64 flow.nc out.nc' \
	'cdo selindexbox,1,128,65,65 -selname,c,u,w flow.nc out.nc'
compare 'rti-slice --crop-z 32:95 -o out.nc flow.nc' \
	'ncks -v c,u,v,w -d z,32,95 flow.nc out.nc' \
	'cdo sellevidx,33/96 -selname,c,u,v,w flow.nc out.nc'
compare 'rti-alpha flow.nc' \
	'ncwa -v c -a x,y flow.nc out.nc' \
	'cdo fldmean -selname,c flow.nc out.nc'
exit $status
