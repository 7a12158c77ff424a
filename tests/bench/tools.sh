#!/usr/bin/env bash
# Times the file tools on a flow of 3.2 GB in the page cache, each beside the nearest commands of CDO
# and NCO and beside merely reading the file. Usage: tools.sh [PATTERN], where PATTERN picks tools.
#   BIN  the tools (default: ./bin)
pattern=${1:-.}
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

prepare() {
	rti-gen-ic --quiet --grid 128x128x128 --steepness 1 |
		rti-dns --quiet --device cpu --until 0.95 --every 0.01 -o flow.nc || exit
	sync flow.nc
	reading=$(PRINTED=/dev/null cost cat flow.nc)
	cost_heading '96 frames of 128x128x128'
}

# compare OUR_COMMAND PEER_COMMAND...
# shellcheck disable=SC2086 # each is a command and its arguments
compare() {
	local ours peer
	wanted "${1%% *}" || return 0
	[[ -f flow.nc ]] || prepare
	ours=$(cost $1)
	cost_row "$1" "$ours"
	cost_row '  cat flow.nc' "$reading" "$ours"
	for peer in "${@:2}"; do
		if command -v "${peer%% *}" >/dev/null; then
			cost_row "  $peer" "$(cost $peer)" "$ours"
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
