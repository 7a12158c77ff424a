#!/usr/bin/env bash
# rti-import on a camera's images and PIV tables, beside the Python that reads and resamples them.
# Usage: import.sh [PATTERN]
pattern=${1:-}
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

peer=("${python[@]}" "$here/import_peer.py")

# repeat FILE COUNT: a folder named `record` that holds so many frames like it.
repeat() {
	rm -rf record && mkdir record
	for i in $(seq "$2"); do ln "$1" "record/$i.${1##*.}"; done
}

if wanted "import PIV tables"; then
	awk 'BEGIN { print "# x\ty\tu\tv\tflags\tmask"
		for (y = 3; y < 2046; y += 6) for (x = 3; x < 2046; x += 6)
			printf "%.4e\t%.4e\t%.4e\t%.4e\t%.4e\t%.4e\n", x, y, rand() - 0.5, rand() - 0.5, rand() < 0.03, 0
	}' >table.txt
	repeat table.txt 50
	cost_heading "50 OpenPIV tables of 341 x 341 vectors, to netCDF"
	ours=$(cost rti-import --piv-units px,px/s --piv-pixel 1e-4 --piv-up y --piv-interval 0.01 -o out.nc record)
	cost_row rti-import "$ours"
	for reader in numpy pandas; do
		python_has netCDF4,$reader && cost_row "  $reader" "$(cost "${peer[@]}" $reader)" "$ours"
	done
fi

if wanted "import images" && python_has netCDF4,PIL; then
	"${peer[@]}" draw
	repeat image.tif 100
	cost_heading "100 TIFF frames of 2048 x 2048 pixels, to 300 x 300 cells"
	ours=$(cost rti-import --cell-size 1e-4 --frame-interval 0.01 --pure 400:50400 --grid 300x300 -o out.nc record)
	cost_row rti-import "$ours"
	cost_row "  Pillow's box filter" "$(cost "${peer[@]}" pillow)" "$ours"
fi
exit $status
