#!/usr/bin/env bash
# rti-plif and rti-piv on simulated frames of a turbulent slice.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Every test's folder is beside the others, so the flow is simulated once.
slice() {
	[[ -f ../slice.nc ]] || rti-gen-ic --grid 64x8x128 --seed 5 --steepness 0.3 |
		rti-dns --device cpu --until 2.4 --every 0.4 | rti-slice --y 3 -o ../slice.nc
	rti-slice "$@" -o flow.nc ../slice.nc
}

plif() {
	rti-plif --background lab/background.tif --fill lab/fill.tif --weak-fill lab/weak-fill.tif \
		--grid lab/grid.tif "$@" lab/frames.tif
}

# rms VARIABLE FILE FILE: of the difference, where the second has no holes.
rms() {
	paste <(values "$1" "$2") <(values "$1" "$3") |
		awk 'NF != 2 { exit 1 } $2 ~ /[0-9]/ { sum += ($1 - $2) ^ 2; n++ } END { print sqrt(sum / n) }'
}

holes() {
	values "$1" "$2" | awk '!/[0-9]/ { n++ } END { print n / NR }'
}

# The speed that moves a particle by a pixel, when the fastest moves by eight.
pixel_speed() {
	paste <(values u flow.nc) <(values w flow.nc) |
		awk '{ s = $1 ^ 2 + $2 ^ 2; if (s > most) most = s } END { print sqrt(most) / 8 }'
}

test_plif_recovers_c_and_h() {
	slice --frames 1:6
	for settings in '' '--seed 2 --distance 1 --absorption 1.2 --streaks 0.4 --dilution 0.2'; do
		# shellcheck disable=SC2086 # a list of words
		rti-plif --render lab $settings flow.nc
		plif -o c.nc
		near "$(rms c flow.nc c.nc)" 0 0 0.008
		all_near "$(rti-alpha c.nc | column h)" "$(rti-alpha flow.nc | column h)" 0.02
	done
	all_near "$(values time c.nc)" "$(values time flow.nc)" 1e-9
	[[ $(ncdump -h c.nc) == *'source = "simulated'*'rti-dns'*'--render'* ]]
	plif --no-base -o steady.nc
	near "$(rms c flow.nc steady.nc)" 0.047 0.1 # the pulses' jitter, which is then left in
}

test_plif_with_the_wavelet_filter() {
	slice --frames 6
	rti-plif --render lab --magnify 8 flow.nc
	plif -o plain.nc
	plif --streak-levels 4 -o filtered.nc
	for file in plain filtered; do rti-downsample --factor 8 -o "$file-8.nc" $file.nc; done
	# The filter acts, but changes c by much less than the recovery's own error of 0.005.
	between "$(rms c plain-8.nc filtered-8.nc)" 0.001 0.0018
}

test_plif_when_the_layer_reaches_the_base() {
	slice --crop-z 44:127 --frames 1:6
	rti-plif --render lab flow.nc
	refuses 0 "reaches the base" plif -o c.nc
	near "$(rms c flow.nc c.nc)" 0 0 0.012 # a third of the pulses' jitter
}

test_plif_leaves_holes_where_the_light_is_spent() {
	slice --frames 1
	rti-plif --render lab --absorption 8 --noise 0 flow.nc
	plif -o c.nc
	near "$(holes c c.nc)" "$(awk 'BEGIN { print 1 - log(20) / 8 }')" 0.03
}

test_plif_gives_the_same_by_any_route() {
	slice
	rti-plif --render lab flow.nc
	rti-plif --render again <flow.nc
	plif --threads 2 -o all.nc
	plif --threads 1 --frames 2:6:2 >some.nc
	rti-slice --frames 2:6:2 -o picked.nc all.nc
	identical "$(values c some.nc)" "$(values c picked.nc)"
	mv again/frames.tif lab
	plif -o again.nc
	identical "$(values c again.nc)" "$(values c all.nc)"
	plif --crop-x 4:59 --crop-z 8:119 -o cropped.nc
	rti-slice --crop-x 4:59 --crop-z 8:119 -o part.nc flow.nc
	near "$(rms c part.nc cropped.nc)" 0 0 0.008
	all_near "$(values z cropped.nc)" "$(values z part.nc)" 1e-9
}

test_plif_refuses_a_wrong_calibration() {
	slice --frames 0:1
	rti-plif --render lab flow.nc
	local given=(rti-plif --background lab/background.tif lab/frames.tif)
	refuses 2 "--fill" "${given[@]}"
	refuses 2 "--grid" "${given[@]}" --fill lab/fill.tif --absorption 1
	refuses 1 "shadows" "${given[@]}" --fill lab/fill.tif --absorption 1 --grid lab/weak-fill.tif
	refuses 1 "swapped" "${given[@]}" --fill lab/weak-fill.tif --weak-fill lab/fill.tif --parallel
	refuses 1 "hardly brighter" "${given[@]}" --fill lab/background.tif --absorption 1 --parallel
	refuses 1 "lower fluid" plif --crop-z 80:127
	refuses 1 "not a TIFF" plif flow.nc
	refuses 1 "one plane" rti-plif --render lab "$FLOWS/3d/clean.nc"
}

test_piv_on_rendered_particles() {
	slice --frames 4:6:2
	rti-piv --render -o pairs.tif flow.nc
	# These crops put the vectors at the centres of the flow's cells.
	rti-piv --crop-x 4:507 --crop-z 4:1019 -o velocity.nc pairs.tif
	rti-slice --crop-x 1:62 --crop-z 1:126 -o inner.nc flow.nc
	for axis in x z time; do
		identical "$(values $axis velocity.nc | xargs printf '%.9f ')" \
			"$(values $axis inner.nc | xargs printf '%.9f ')"
	done
	for field in u w; do near "$(rms $field inner.nc velocity.nc)" 0 0 "$(pixel_speed)e-1"; done
	between "$(holes u velocity.nc)" 0.001 0.003 # a few vectors are rejected
	rti-piv --outliers replace --frames 1 -o whole.nc pairs.tif
	equal "$(holes w whole.nc)" 0
	[[ $(ncdump -h whole.nc) == *'source = "simulated'* ]]
}

test_piv_refuses_frames_that_do_not_match() {
	slice --frames 6 --crop-z 48:79
	rti-piv --render -o 1.tif flow.nc
	rti-piv --render --seed 2 --density 1e-4 -o 2.tif flow.nc
	rti-plif --render lab --magnify 8 flow.nc
	refuses 1 "match in only" rti-piv --frame-interval 1 1.tif 2.tif
	refuses 1 "match in only" rti-piv --frame-interval 1 lab/background.tif
	refuses 1 "in pairs" rti-piv --delay 1 1.tif lab/grid.tif
	refuses 2 "--frame-interval" rti-piv lab/fill.tif
	refuses 1 "smaller --windows" rti-piv --windows 256 1.tif
	refuses 2 "--windows" rti-piv --windows 32,,16 1.tif
}

test_a_dropped_frame_is_noticed() {
	slice --frames 1
	rti-plif --render lab flow.nc
	mkdir run
	for n in 1 2 3 4 7 8 9 10; do ln lab/frames.tif "run/$n.tif"; done
	local given=(rti-plif --background lab/background.tif --fill lab/fill.tif --absorption 1 --parallel)
	refuses 1 "4.tif: files are missing" "${given[@]}" --frame-interval 1 run
	"${given[@]}" --frame-interval 1 --frames 0:3 -o early.nc run
	refuses 1 "4.tif: files are missing" rti-piv --frame-interval 1 --frames 3 run
	refuses 1 "3.tif: files are missing" rti-piv --frame-interval 1 --delay 0.1 run
}

test_imitated_vectors() {
	slice
	rti-piv --imitate --seed 3 -o velocity.nc flow.nc
	near "$(rms w flow.nc velocity.nc)" "$(pixel_speed)e-1" 0.05
	near "$(holes u velocity.nc)" 0.011 0.1
	rti-piv --imitate --seed 3 <flow.nc >again.nc
	identical "$(values u again.nc)" "$(values u velocity.nc)"
	[[ $(ncdump -h velocity.nc) == *'source = "simulated'* ]]
}

run_tests
