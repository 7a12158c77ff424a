#!/usr/bin/env bash
# What PIV programs write: its columns, units and marks of bad vectors, and the checks on joining it.
# shellcheck source=tests/tools/import-lib.sh
. "$(dirname "$0")/import-lib.sh"

# gives 'U...' 'Z...' ARGUMENT...
gives() {
	rti-import -o got.nc "${@:3}" 2>notes || die "$(<notes)"
	holds u got.nc "$1"
	holds z got.nc "$2"
}

test_dantec_columns_bring_their_own_units() {
	table t.txt '>>*HEADER*<<' FileID:DSExport.TAB 'GridSize:{Width=2, Height=2}' '>>*DATA*<<' \
		'x,y,x (pix)[pix],y (pix)[pix],x (mm)[mm],y (mm)[mm],U pix[pix],V pix[pix],U[m/s],V[m/s],Status' \
		0,0,8,8,1,1,1,0,0.5,0,0 1,0,16,8,2,1,2,0,1,0,1 0,1,8,16,1,2,3,0,1.5,0,0 1,1,16,16,2,2,0,0,0,0,4
	gives "0.5 hole 1.5 hole" "0.001 0.002" --piv-up y t.txt
	local pixels=(--piv-up y --piv-pixel 0.01 --piv-pair-delay 0.1 t.txt)
	gives "0.1 hole 0.3 hole" "0.08 0.16" --piv-columns -,-,x,y,-,-,u,v,-,-,status "${pixels[@]}"
	gives "0.1 0.2 0.3 0" "0.08 0.16" --piv-columns -,-,x,y,-,-,u,v,-,-,- "${pixels[@]}"
	grep -q "skips the column 'status'" notes
	refuses 2 "--piv-pixel does not apply" rti-import "${pixels[@]}"
	refuses 2 "--piv-pair-delay does not apply" rti-import --piv-up y --piv-pair-delay 1 t.txt
	head -n -1 t.txt >cut.txt
	refuses 1 "3 of the 4 vectors" rti-import --piv-up y cut.txt
	sed -i '/^[01]/{s/,0$/,"Valid"/; s/,[14]$/,"Rejected"/}' t.txt
	gives "0.5 hole 1.5 hole" "0.001 0.002" --piv-up y t.txt
}

test_an_unknown_programs_status_is_asked_about() {
	table t.csv 'x [m],y [m],u [m/s],v [m/s],status' 0,0,1,0,1 1,0,2,0,0 0,1,3,0,1 1,1,4,0,1
	asks_for 1 --piv-columns rti-import --piv-up y t.csv
	gives "1 hole 3 4" "0 1" --piv-up y --piv-columns x,y,u,v,valid t.csv
}

# pivlab FACTOR HEADER...: a table under PIVlab's titles, with this factor of velocity.
pivlab() {
	printf '%s\r\n' 'PIVlab, ASCII chart output - 02-Mar-2026' \
		"FRAME: 1, filenames: A: a.tif & B: b.tif, conversion factor xy (px -> m): 0.001, conversion factor uv (px/frame -> m/s): $1" \
		"${@:2}" 0,0,1,0,1 0,1,3,0,2 1,0,2,0,0 1,1,4,0,1
}

test_each_of_pivlabs_text_forms() {
	local header='x [m],y [m],u [m/s],v [m/s],Vector type [-]' separator
	for separator in ',' '\t' ' '; do
		pivlab 0.01 "$header" | sed "3,\$s/,/$separator/g" >named.txt
		sed 3d named.txt >unnamed.txt
		sed 1,2d named.txt >untitled.txt
		for file in named unnamed untitled; do gives "1 hole 3 4" "0 1" --piv-up y $file.txt; done
	done
	pivlab 0.001 "$header" >shifts.txt # it has no delay, yet is labelled m/s
	asks_for 1 --piv-pair-delay rti-import --piv-up y shifts.txt
	gives "2 hole 6 8" "0 1" --piv-up y --piv-pair-delay 0.5 shifts.txt
	pivlab 0.01 '# x [m] y [m] u [m/frame] v [m/frame] isNaN?' 'TITLE = "PIVlab frame: 1"' \
		'VARIABLES = "x", "y", "u", "v", "isNaN"' 'ZONE I=2, J=2, K=1, F=POINT, T="1"' |
		sed '1,2s/^/# /; 7,$s/,/ /g; 7,$s/ [12]\r/ 0/; s/ 0\r/ 1/' >tecplot.dat
	gives "1 hole 3 4" "0 1" --piv-up y tecplot.dat
}

test_other_headers() {
	local rows=('0,0,1,5' '1,0,2,6' '0,1,3,7' '1,1,4,8')
	table units.csv x,y,u,v mm,mm,cm/s,cm/s "${rows[@]}"
	gives "0.01 0.02 0.03 0.04" "0 0.001" --piv-up y units.csv
	table xz.csv 'x [m],z [m],u [m/s],w [m/s]' "${rows[@]}"
	gives "1 2 3 4" "0 1" --piv-up y xz.csv
	holds w got.nc 5 6 7 8
	table stereo.txt '#DaVis 8.4.0 3D-vector 16 2 2 1 "position" "mm" "position" "mm" "position" "mm" "velocity" "m/s"' \
		'0 0 0 1 5 9' '1 0 0 2 6 9' '0 1 0 3 7 9' '1 1 0 4 8 9'
	gives "1 2 3 4" "0 0.001" stereo.txt
	holds w got.nc 5 6 7 8
}

test_davis_masks_with_zeros() {
	table t.txt '#DaVis 8.1.6 2D-vector 32 2 2 "position" "mm" "position" "mm" "velocity" "m/s"' \
		'0 0 0 -0' '1 0 2 0' '0 1 0 3' '1 1 0 -0'
	gives "hole 2 0 hole" "0 0.001" t.txt
	gives "0 2 0 0" "0 0.001" --no-piv-zero-holes t.txt
	sed -i 1d t.txt
	gives "0 2 0 0" "0 1" --piv-up y --piv-units m,m/s t.txt
	grep -q "2 of its 4 vectors are exactly zero" notes
}

test_a_cut_or_spoilt_number_is_refused() {
	local flags=(--piv-up y --piv-units 'm,m/s')
	table whole.txt '0 0 1 1.50e-02' '1 0 2 2.50e-02' '0 1 3 3.50e-02' '1 1 4 9.30e-02'
	for cut in 2 5 6 8; do
		head -c -$cut whole.txt >cut.txt
		refuses 1 "looks cut short" rti-import "${flags[@]}" cut.txt
	done
	sed '1s/^0 0 1/0 0 ?/' whole.txt >spoilt.txt
	refuses 1 "row 1: '?'" rti-import "${flags[@]}" spoilt.txt
	head -c -1 whole.txt >unended.txt
	gives "1 2 3 4" "0 1" "${flags[@]}" unended.txt
	holds w got.nc 0.015 0.025 0.035 0.093
}

test_pivlabs_exports_and_sessions() {
	gives "0.4 0.5 hole 0.1 hole 0.3 0.8 1 1.2 0.2 hole 0.6" "-0.02 -0.01" --piv-interval 1 "$FORMATS/pivlab_export.mat"
	holds w got.nc 0.2 0.25 hole 0.05 hole 0.15 0.4 0.5 0.6 0.1 hole 0.3
	for session in session session_v73; do # their y points up, and their third frame is a mean
		gives "0.4 0.5 hole 0.1 hole 0.3 0.8 1 1.2 0.2 hole 0.6" "0.02 0.03" --piv-interval 1 "$FORMATS/pivlab_$session.mat"
		holds w got.nc 0.2 0.25 hole 0.05 hole 0.15 0.4 0.5 0.6 0.1 hole 0.3
		holds x got.nc 0.01 0.02 0.03
	done
	mkdir run
	for n in 1 2; do cp "$FORMATS/pivlab_frame.mat" run/PIVlab_$n.mat; done
	asks_for 1 "--piv-interval --piv-pixel --piv-pair-delay" rti-import run
	gives "4 5 6 1 hole 3 4 5 6 1 hole 3" "-2 -1" --piv-interval 1 --piv-pixel 0.1 --piv-pair-delay 0.1 run
	head -c -300 "$FORMATS/pivlab_session.mat" >cut.mat
	refuses 1 cut.mat: rti-import --piv-interval 1 cut.mat
}

test_a_folder_of_tables_is_one_series() {
	cp -r "$CAMERAS/piv_davis_csv" run
	cp run/B0001.csv run/mean.csv
	refuses 1 "mean.csv: is not of one series" rti-import --piv-interval 1 run
	mv run/mean.csv run/B0001.txt
	refuses 1 "copies in two formats" rti-import --piv-interval 1 run
}

test_all_missing_flags_are_named_at_once() {
	asks_for 1 "--cell-size --frame-interval --piv-units --piv-up --velocity-origin --atwood --gravity" \
		rti-import --nondimensional --velocity "$CAMERAS/piv_openpiv" "$CAMERAS/tiff"
	asks_for 1 "--piv-interval --piv-pixel --piv-pair-delay --piv-up" \
		rti-import --piv-units px,px/frame "$CAMERAS/piv_openpiv"
	refuses 2 "they differ" rti-import --piv-interval 1 --frame-interval 2 "$CAMERAS/piv_davis_csv"
}

test_heavy_fluid_that_rises_is_pointed_out() {
	local join=(rti-import --velocity piv --velocity-origin '0.18,0.24' --piv-interval 0.2 -o got.nc "$CLEAN")
	mkdir piv
	for file in B0001.csv B0002.csv; do
		awk -F';' -v OFS=';' 'NR > 1 { $4 = -$4 } 1' "$CAMERAS/piv_davis_csv/$file" >piv/$file
	done
	refuses 0 "the heavy fluid rises" "${join[@]}"
	"${join[@]}" --piv-flip-v 2>notes
	[[ $(<notes) != *rises* ]]
	rti-slice --frames 0:1 -o two.nc "$CLEAN"
	same w got.nc two.nc 1e-6
	near "$(sed -n 's/.*peak speed is \(.*\) m\/s/\1/p' notes)" \
		"$(paste <(values u two.nc) <(values w two.nc) | awk '{ s = $1 ^ 2 + $2 ^ 2; if (s > m) m = s } END { print sqrt(m) }')" 0.005
}

test_velocities_of_other_physics_are_not_joined() {
	rti-import --gravity 1 -o other.nc "$CLEAN"
	refuses 1 "g = 9.81, but other.nc has 1" rti-import --velocity other.nc "$CLEAN"
	rti-import --atwood 0.05 --gravity 9.81 --velocity other.nc -o got.nc "$CLEAN"
	same w got.nc "$CLEAN" 0
	rti-import --atwood 0.1 -o other.nc "$CLEAN"
	refuses 1 "A = 0.05, but other.nc has 0.1" rti-import --velocity other.nc "$CLEAN"
}

run_tests
