#!/usr/bin/env bash
# rti-import, against the clean flow that the cameras' files were made from, and closed forms.
# shellcheck source=tests/tools/import-lib.sh
. "$(dirname "$0")/import-lib.sh"

boundaries() {
	ncdump -h "$1" | sed -n 's/.*\([xz]\):boundary = "\(.*\)".*/\1 \2/p' | sort | xargs
}

test_images_give_the_clean_concentration() {
	for images in tiff stack_bigendian.tif stack_lzw.tif; do
		rti-import "${DYE[@]}" -o got.nc "$CAMERAS/$images"
		same c got.nc "$CLEAN" 1.1e-5 # half a count
	done
	rti-import "${DYE[@]}" -o got.nc "$CAMERAS"/tiff/*.tif # 10 comes before 6
	for variable in c x z time; do same $variable got.nc "$CLEAN" 1.1e-5; done
	equal "$(boundaries got.nc)" "x open z wall"
	near "$(rti-alpha --summary got.nc | column alpha)" 0.03 1e-3
}

test_each_programs_tables_join_the_images() {
	rti-slice --frames 0:1 -o two.nc "$CLEAN"
	while read -r program holes flags; do
		# shellcheck disable=SC2086
		rti-import "${DYE[@]}" --piv-interval 0.2 --velocity "$CAMERAS/piv_$program" $flags \
			-o got.nc "$CAMERAS/tiff" 2>notes
		same c got.nc two.nc 1.1e-5
		same u got.nc two.nc 1e-6 "$holes"
		same w got.nc two.nc 1e-6 "$holes"
	done <<-EOF
		davis_txt 0 --velocity-origin 0.18,0.24
		davis_csv 0 --velocity-origin 0.18,0.24
		davis_csv_comma 0 --velocity-origin 0.18,0.24
		pivlab 6 --velocity-origin 0,0.48 --piv-up -y
	EOF
	grep -q "6 holes among 1536 vectors" notes
}

test_coarse_tables_keep_their_means_on_a_finer_grid() {
	rti-downsample --factor 2 -o wanted.nc "$CLEAN"
	rti-import "${OPENPIV[@]}" --frame-interval 0.2 -o alone.nc "$CAMERAS/piv_openpiv"
	rti-import "${DYE[@]}" "${OPENPIV[@]}" --velocity "$CAMERAS/piv_openpiv" --velocity-origin 0,0 \
		"$CAMERAS/tiff" | rti-downsample --factor 2 -o joined.nc
	for file in alone.nc joined.nc; do
		for variable in u w x z time; do same $variable $file wanted.nc 1e-5; done
	done
}

test_insights_header_and_its_displacements() {
	table a.vec 'TITLE="a.vec" VARIABLES="X pixel", "Y pixel", "U pixel", "V pixel", "CHC", DATASETAUXDATA Application="PIV" DATASETAUXDATA MicrosecondsPerDeltaT="500.0" ZONE I=2, J=2, F=POINT' \
		'16, 48, 1, -1, 1' '48, 48, 9, 9, -1' '16, 16, 3, -3, 1' '48, 16, 4, -4, 2'
	rti-import --piv-pixel 0.001 -o got.nc a.vec
	holds u got.nc 6 8 2 hole
	holds z got.nc 0.016 0.048
	rti-import --piv-pixel 0.001 --piv-pair-delay 0.001 --piv-mirror --fill -o got.nc a.vec
	holds u got.nc -4 -3 -2.5 -1
	holds w got.nc -4 -3 -2.5 -1
	head -n 4 a.vec >cut.vec
	refuses 1 "truncated: it has 3 of the 4" rti-import --piv-pixel 0.001 cut.vec
}

test_marks_of_bad_vectors() {
	local plain=(--piv-units 'm,m/s' --piv-up y -o got.nc)
	table a.txt '# x y u v flags mask' '0 0 1 1 0 0' '1 0 2 2 1 0' '2 0 3 3 2 0' '0 1 4 4 0 1' '2 1 0 0 0 0'
	rti-import "${plain[@]}" a.txt
	holds u got.nc 1 hole 3 hole hole 0
	rti-import "${plain[@]}" --piv-zero-holes --piv-columns x,y,u,v,-,- a.txt
	holds u got.nc 1 2 3 4 hole hole
	table a.csv 'V (CM/S),U (cm/s),u rms,Y (MM),X (mm),isValid' 1,2,9,0,0,1 3,4,9,0,1,0 5,6,9,1,0,1 ,,9,1,1,1
	rti-import --piv-up -y -o got.nc a.csv
	holds w got.nc -0.05 hole -0.01 hole
}

test_what_the_files_cannot_tell_is_asked_for() {
	local tables=$CAMERAS/piv_openpiv
	refuses 1 --cell-size rti-import "$CAMERAS/tiff"
	refuses 1 --frame-interval rti-import --cell-size 1 --pure 0:1 "$CAMERAS/tiff"
	refuses 1 --piv-units rti-import "$tables"
	refuses 1 --piv-pixel rti-import "${OPENPIV[@]:0:2}" "$tables"
	refuses 1 --piv-up rti-import "${OPENPIV[@]:0:4}" "$tables"
	refuses 1 --piv-interval rti-import "${OPENPIV[@]}" "$tables"
	refuses 1 --piv-pair-delay rti-import "${OPENPIV[@]}" --piv-units px,px/frame "$tables"
	refuses 1 --piv-up rti-import "$CAMERAS/piv_pivlab"
	refuses 1 --velocity-origin rti-import "${DYE[@]}" "${OPENPIV[@]}" --velocity "$tables" "$CAMERAS/tiff"
	refuses 1 "2 tables for 8 images" rti-import "${DYE[@]}" --velocity "$CAMERAS/piv_davis_txt" "$CAMERAS/tiff"
	table five.txt '0 0 1 1 1' '1 0 1 1 0' '0 1 1 1 1' '1 1 1 1 1'
	refuses 1 --piv-columns rti-import five.txt
	refuses 2 --piv-up rti-import --up -y "$tables"
	refuses 2 "no input is one" rti-import --piv-up y "$CLEAN"
}

test_faulty_series_are_refused() {
	local header='x [m],y [m],u [m/s],v [m/s]' flags=(--piv-up y --piv-interval 1)
	table t1.csv "$header" 0,0,1,1 1,0,1,1 0,1,1,1 1,1,1,1
	table t2.csv "$header" 0,0,1,1 1.5,0,1,1
	refuses 1 "t2.csv: vector 2 is off the even grid" rti-import "${flags[@]}" t?.csv
	table t2.csv "$header" 0,0,1,1 0,0,2,2
	refuses 1 "t2.csv: vector 2 has the place of an earlier one" rti-import "${flags[@]}" t?.csv
	table t2.csv "$header" 0,0,NaN,NaN
	refuses 1 "t2.csv: has a frame with no valid values" rti-import "${flags[@]}" t?.csv
	cp -r "$CAMERAS/tiff" .
	chmod u+w tiff
	rm -f tiff/plif_9.tif
	refuses 1 "plif_8.tif: files are missing" rti-import "${DYE[@]}" tiff
	rti-import "${DYE[@]}" --frames 0:2 -o got.nc tiff
	refuses 1 "with --velocity" rti-import "${DYE[@]}" tiff t1.csv
}

# ramp NAME FIELDS X Z TIMES: a flow in which each field is x + 10 z + 100 t.
ramp() {
	local numbers
	numbers=$(awk -v x="$3" -v z="$4" -v t="$5" 'BEGIN {
		nx = split(x, X, ","); nz = split(z, Z, ","); nt = split(t, T, ",")
		for (k = 1; k <= nt; k++) for (j = 1; j <= nz; j++) for (i = 1; i <= nx; i++)
			print X[i] + 10 * Z[j] + 100 * T[k] }' | paste -sd,)
	ncgen -o "$1" <<-EOF
		netcdf ramp {
		dimensions: time = UNLIMITED; z = $(wc -w <<<"${4//,/ }"); x = $(wc -w <<<"${3//,/ }");
		variables: double time(time), z(z), x(x); float ${2// /(time, z, x), }(time, z, x);
		x:boundary = "open"; z:boundary = "wall";
		data: time = $5; z = $4; x = $3; ${2// / = $numbers; } = $numbers;
		}
	EOF
}

test_two_flows_join_where_and_when_both_have_data() {
	ramp c.nc c 0.5,1.5,2.5,3.5 0.5,1.5,2.5 0,1,2,3
	ramp uw.nc "u w" 0.75,2.25 0.5,1.5 0,0.7,2.5
	rti-import --velocity uw.nc --velocity-origin 1.5,1 --velocity-delay 0.25 -o got.nc <(cat c.nc)
	holds time got.nc 1 2
	holds c got.nc 117.5 118.5 127.5 128.5 217.5 218.5 227.5 228.5
	holds u got.nc 81 82 91 92 181 182 191 192
	equal "$(boundaries got.nc)" "x open z open"
	ncdump -h got.nc | grep -c ':height = 3\. \|:midplane = 1.5 ' | grep -qx 2
	refuses 1 "see --velocity-origin" rti-import --velocity uw.nc --velocity-origin 9,0 c.nc
	refuses 1 "see --velocity-delay" rti-import --velocity uw.nc --velocity-delay 9 c.nc
	refuses 1 "is 3D" rti-import --velocity "$FLOWS/3d/clean.nc" c.nc
}

test_new_times_and_cells() {
	ramp in.nc "c u w" 0.5,1.5,2.5,3.5,4.5 0.5,1.5,2.5 1,1.3,2
	rti-import --every 0.5 --spacing 2x1.5 -o got.nc in.nc
	holds time got.nc 1 1.5 2
	holds x got.nc 1.5 3.5
	holds w got.nc 109 111 124 126 159 161 174 176 209 211 224 226
	rti-import --frames 0 --crop-x 1: --crop-z 0:1 --grid 2x2 --spacing 0.5 -o got.nc in.nc
	holds u got.nc 110.25 110.75 115.25 115.75
	refuses 1 "too little for 9 cells" rti-import --grid 9x2 --spacing 1 in.nc
	refuses 1 "the limit is" rti-import --spacing 1e-9 in.nc
	refuses 1 "the limit is" rti-import --every 1e-9 in.nc
}

test_whole_blocks_give_block_means_without_a_disk() {
	rti-downsample --factor 2 -o wanted.nc "$FLOWS/3d/clean.nc"
	rti-slice "$FLOWS/3d/clean.nc" | TMPDIR=/no/such/folder rti-import --grid 5x4x9 -o got.nc
	for variable in c v y; do same $variable got.nc wanted.nc 1e-7; done
	equal "$(boundaries got.nc)" "x periodic z wall"
}

# H = 0.48 m and sqrt(H / A g) = 0.989 s in the training data; four times that height doubles the time.
test_a_checkpoints_cells_and_spacing_are_nondimensional() {
	walrus-train --quiet --device cpu --hidden 16 --heads 2 --blocks 1 --inner 8 --tokens 6 --steps 0 -o model.nc "$CLEAN"
	rti-import "${DYE[@]}" --height 1.92 --checkpoint model.nc -o got.nc "$CAMERAS/tiff"
	holds time got.nc 0 0.4 0.8 1.2
	holds x got.nc 0.03 0.09 0.15 0.21 0.27 0.33
	refuses 1 "trained on 2D" rti-import --checkpoint model.nc "$FLOWS/3d/clean.nc"
	refuses 1 "give --atwood" rti-import "${DYE[@]:0:6}" --checkpoint model.nc "$CAMERAS/tiff"
}

# H = 0.48 m and A g = 0.4905 m/s2.
test_a_nondimensional_flow_has_the_same_alpha_and_scaled_energy() {
	rti-import --nondimensional --first-time 2 --frames 1: -o got.nc "$CLEAN"
	all_near "$(rti-alpha got.nc | column h)" "$(rti-alpha --frames 1: "$CLEAN" | column h | awk '{ print $1 / 0.48 }')" 1e-5
	all_near "$(rti-alpha got.nc | column alpha)" "$(rti-alpha --frames 1: "$CLEAN" | column alpha)" 1e-6
	all_near "$(rti-energy got.nc | column ke)" \
		"$(rti-energy --frames 1: "$CLEAN" | column ke | awk '{ print $1 / (0.4905 * 0.48 ^ 2) }')" 1e-5
	all_near "$(values time got.nc | head -n 2)" $'2\n2.202176' 1e-6
	rti-gen-ic --quiet --grid 8x16 --k0 2 --height 0.5 --atwood 0.002 --stratification 4 |
		rti-import --nondimensional -o tank.nc
	rti-gen-ic --quiet --grid 8x16 --k0 2 --stratification 2 -o unit.nc
	equal "$(ncdump -p 6,6 -h tank.nc | grep ':\(visc\|diffus\|strat\|height\).* = [0-9]')" \
		"$(ncdump -p 6,6 -h unit.nc | grep ':\(visc\|diffus\|strat\|height\).* = [0-9]')"
}

test_uneven_cells_and_holes_leave_h_as_it_was() {
	local wanted
	wanted=$(rti-alpha "$CLEAN" | column h)
	all_near "$(rti-import "$FLOWS/2d/stretched_z.nc" | rti-alpha | column h)" "$wanted" 1e-2
	rti-import --fill -o got.nc "$FLOWS/2d/holes_missing_value.nc"
	same c got.nc "$CLEAN" 0.2
	all_near "$(rti-alpha got.nc | column h)" "$wanted" 1e-2
}

run_tests
