#!/usr/bin/env bash
# Times rti-piv beside OpenPIV, and rti-plif, on simulated frames of 2048 x 2048 pixels.
# Usage: lab.sh [PATTERN], where PATTERN picks tools.
#   PIV_PAIR  a folder with two images of one's own, on which the two are also compared
pattern=${1:-.}
pair=${PIV_PAIR:+$(realpath "$PIV_PAIR")}
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
LIMIT=60
windows=64,24,12,16

# plane FRAMES
plane() {
	rti-gen-ic --quiet --grid 128x128 --steepness 1 |
		rti-dns --quiet --device cpu --until 1.6 --every 0.05 | rti-slice --frames "$1"
}

# piv TITLE COMPARE IMAGES...: COMPARE is ours.nc to print how far apart the two fields are, or -.
piv() {
	local ours theirs backend
	cost_heading "$1"
	ours=$(cost rti-piv --cell-size 1 --delay 1 --windows $windows -o out.nc "${@:3}")
	cost_row "rti-piv --windows $windows" "$ours"
	python_has openpiv || return 0
	mv out.nc ours.nc
	for backend in scipy rust; do
		[[ $backend == scipy ]] || python_has openpiv_rust || continue
		theirs=$(cost "${python[@]}" "$here/piv_openpiv.py" $backend $windows "$2" "${@:3}")
		cost_row "  OpenPIV with $backend" "$theirs" "$ours"
		[[ -s printed ]] || continue
		cost_row '    without starting Python or reading' "$(head -n 1 printed) ${theirs#* }" "$ours"
		awk 'NR == 2 { printf "    The fields are %.3f pixel apart in the median, %.3f RMS.\n", $1, $2 }' printed
	done
}

if wanted rti-piv; then
	plane 31:32 | rti-piv --quiet --render --magnify 16 -o pairs.tif || exit
	piv 'Two simulated pairs of 2048x2048' - pairs.tif
	shopt -s nullglob
	[[ -z $pair ]] || piv "The pair in $PIV_PAIR" ours.nc "$pair"/*.{bmp,png,tif}
fi

if wanted rti-plif; then
	plane 1:32 | rti-plif --quiet --render lab --magnify 16 || exit
	plif=(rti-plif --background lab/background.tif --fill lab/fill.tif --weak-fill lab/weak-fill.tif
		--grid lab/grid.tif -o out.nc lab/frames.tif)
	cost_heading '32 simulated frames of 2048x2048, and 49 to calibrate'
	cost_row rti-plif "$(cost "${plif[@]}")"
	cost_row 'rti-plif --frames 0' "$(cost "${plif[@]}" --frames 0)"
	cost_row 'rti-plif --streak-levels 4' "$(cost "${plif[@]}" --streak-levels 4)"
fi
exit $status
