#!/usr/bin/env bash
# rti-downsample and rti-slice, against what ncdump reads.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# A flow of 4 x 2 x 4 cells in which c counts the cells, x fastest.
counting_flow() {
	ncgen -o count.nc <<-EOF
		netcdf count {
		dimensions: time = 1; z = 4; y = 2; x = 4;
		variables: double time(time), z(z), y(y), x(x); float c(time, z, y, x);
		data: time = 7; z = 1, 2, 3, 4; y = 1, 2; x = 1, 2, 3, 4; c = $(seq -s, 0 31);
		}
	EOF
}

header_has() {
	ncdump -h "$1" >header
	grep -qF "$2" header || die "$1 lacks $2"
}

test_block_means() {
	counting_flow
	rti-downsample --factor 2 count.nc >stream.nc
	equal "$(ncdump -k stream.nc)" cdf5
	equal "$(values c stream.nc | xargs)" "6.5 8.5 22.5 24.5"
	equal "$(values z stream.nc | xargs)" "1.5 3.5"
	equal "$(values time stream.nc)" 7
	refuses 1 "4 cells in x do not divide into blocks of 3" rti-downsample --factor 3 count.nc
}

test_planes_and_crops() {
	counting_flow
	rti-slice --y 1 --crop-x 1:2 --crop-z 2:3 -o part.nc count.nc
	equal "$(ncdump -k part.nc)" netCDF-4
	equal "$(values c part.nc | xargs)" "21 22 29 30"
	equal "$(values x part.nc | xargs)" "2 3"
	header_has part.nc 'x:boundary = "open"'
	header_has part.nc ':height = 4.'
	rti-slice --count 2 -o %02d.nc count.nc
	equal "$(values c 00.nc | xargs)" "0 1 2 3 8 9 10 11 16 17 18 19 24 25 26 27"
	equal "$(values c 01.nc | head -n 1)" 4
}

# Only the rows wanted are read: by netCDF-C in any stored order, or straight from a stream.
test_a_part_is_the_same_however_it_is_stored() {
	local file crop=(--crop-z 3:9 --crop-x 1:4)
	rti-slice "$FLOWS/3d/clean.nc" >stream.nc
	rti-slice --count 2 -o %d.nc stream.nc
	local plane=$((3 * $(values y stream.nc | wc -l) / 4)) width
	width=$(values x stream.nc | wc -l)
	values w 1.nc | awk -v nx="$width" -v nz="$(values z 1.nc | wc -l)" \
		'{ x = (NR - 1) % nx; z = int((NR - 1) / nx) % nz } x >= 1 && x <= 4 && z >= 3 && z <= 9' >wanted
	for file in "$FLOWS/3d/clean.nc" "$FLOWS/3d/cdf5_txyz.nc" stream.nc; do
		rti-slice --y $plane "${crop[@]}" -o part.nc "$file"
		equal "$(values w part.nc)" "$(<wanted)"
	done
	rti-slice stream.nc | rti-slice --y $plane "${crop[@]}" -o part.nc
	equal "$(values w part.nc)" "$(<wanted)"
	rti-slice "${crop[@]}" stream.nc | rti-slice --y $plane -o part.nc
	equal "$(values w part.nc)" "$(<wanted)"
	rti-slice --count 2 "${crop[@]}" -o %d.nc stream.nc
	equal "$(values w 1.nc)" "$(<wanted)"
}

test_a_crop_counts_from_the_bottom_and_counts_only_its_holes() {
	ncgen -o down.nc <<<'netcdf down { dimensions: time = 1, z = 4, x = 2; variables: double time(time),
		z(z), x(x); float c(time, z, x); data: time = 0; z = 4, 3, 2, 1; x = 1, 2;
		c = _, 0.7, 0.4, 0.5, 0.2, 0.3, 0, 0.1; }'
	rti-slice --boundary wall --crop-z 0:1 -o part.nc down.nc
	all_near "$(values c part.nc)" $'0\n0.1\n0.2\n0.3' 1e-6
	[[ $(rti-slice --boundary wall --crop-z 2:3 down.nc 2>&1 >/dev/null) == *": 1 holes"* ]]
}

test_impossible_slices() {
	counting_flow
	refuses 2 "needs one %d" rti-slice --count 2 -o one.nc count.nc
	refuses 1 "3 planes, but it has 2" rti-slice --count 3 -o %d.nc count.nc
	refuses 1 "cells in z are 0 to 3" rti-slice --crop-z 0:4 -o part.nc count.nc
	equal "$(ls -A)" count.nc
}

test_a_crop_keeps_the_midplane() {
	all_near "$(rti-slice --crop-z 2:27 "$FLOWS/2d/clean.nc" | rti-alpha | column bubble)" \
		"$(rti-alpha "$FLOWS/2d/clean.nc" | column bubble)" 1e-9
}

test_a_pipeline_equals_files_and_has_a_history() {
	rti-downsample "$FLOWS/3d/clean.nc" | tee kept.nc | rti-slice --y 1 --frames 1:5:2 -o piped.nc
	rti-downsample --compress -o coarse.nc "$FLOWS/3d/clean.nc"
	rti-slice --y 1 --frames 1:5:2 -o filed.nc coarse.nc
	equal "$(values w piped.nc)" "$(values w filed.nc)"
	equal "$(values v kept.nc)" "$(values v coarse.nc)"
	equal "$(values time piped.nc | xargs)" "0.125 0.375 0.625"
	header_has piped.nc 'clean.nc\nrti-slice --y 1 --frames 1:5:2 -o piped.nc'
}

test_boundaries_are_inferred_or_given() {
	rti-slice -o periodic.nc "$FLOWS/2d/clean.nc" 2>said
	grep -q "taking x periodic, z wall" said
	header_has periodic.nc 'x:boundary = "periodic"'
	counting_flow
	rti-slice -o open.nc count.nc
	header_has open.nc 'x:boundary = "open"'
	rti-slice --boundary wall,open -o given.nc periodic.nc
	header_has given.nc 'x:boundary = "wall"'
	header_has given.nc 'z:boundary = "open"'
}

run_tests
