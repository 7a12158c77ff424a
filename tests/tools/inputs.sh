#!/usr/bin/env bash
# Faulty flows are refused for their cause, and pipes and outputs behave.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_faults_are_named() {
	while read -r name cause; do
		refuses 1 "$name.nc: $cause" rti-alpha "$FLOWS/$name.nc"
	done <<-EOF
		refuse/blown_up frame 6 of c was never written, or is not finite
		refuse/unwritten_frame frame 7 of c was never written
		refuse/time_repeats time goes back at frame 5
		refuse/zero_frames has no frames
		2d/holes_missing_value frame 0 of c has 18 holes
		2d/no_coordinates has no coordinate variable
		2d/stretched_z z is not uniform
	EOF
}

test_good_frames_can_be_chosen() {
	near "$(rti-alpha --summary --frames 0:5 "$FLOWS/refuse/blown_up.nc" | column alpha)" 0.03 1e-6
	near "$(rti-alpha --summary --frames 5: "$FLOWS/refuse/time_repeats.nc" | column alpha)" 0.03 1e-6
	refuses 1 "its frames are 0 to 7" rti-alpha --frames 0:8 "$FLOWS/2d/clean.nc"
}

test_every_format_is_read_whole_or_not_at_all() {
	rti-alpha "$FLOWS/2d/clean.nc" >wanted.csv
	for kind in classic 64-bit-offset cdf5 netCDF-4; do
		nccopy -k $kind "$FLOWS/2d/clean.nc" whole.nc
		rti-alpha whole.nc | cmp - wanted.csv
		rti-alpha <(cat whole.nc) | cmp - wanted.csv
		head -c -1 whole.nc >cut.nc
		refuses 1 "cut.nc: truncated" rti-alpha cut.nc
		head -c 100 whole.nc >cut.nc
		refuses 1 "cut.nc: truncated" rti-alpha cut.nc
	done
}

# edited SED_SCRIPT: the clean flow, with its description changed, as edited.nc.
edited() {
	ncdump "$FLOWS/2d/clean.nc" | sed "$1" | ncgen -o edited.nc
}

test_what_cannot_be_known_is_not_guessed() {
	edited '/:gravity/d'
	refuses 1 "give --gravity" rti-alpha edited.nc
	edited 's/x:units = "m"/x:units = "1\/m"/'
	refuses 1 "x has units '1/m'" rti-alpha edited.nc
	edited 's/\bc\b/salt/'
	refuses 1 "its variables: time, z, x, salt, u, w" rti-alpha edited.nc
	edited 's/:atwood/:flow_format = 2; &/'
	refuses 1 "has flow_format 2" rti-alpha edited.nc
}

test_other_things_than_flows() {
	: >empty.nc
	echo '<html>Not found</html>' >page.nc
	refuses 1 "empty.nc: is empty" rti-alpha empty.nc
	refuses 1 "standard input: is empty" rti-alpha < <(:)
	refuses 1 "page.nc: is text" rti-alpha page.nc
	refuses 1 "missing.nc: No such file" rti-alpha missing.nc
}

test_streams_need_no_disk_and_are_drained() {
	rti-slice --quiet "$FLOWS/3d/clean.nc" >stream.nc
	dd if=stream.nc bs=999 status=none | TMPDIR=/no/such/folder rti-slice --frames 0 -o first.nc
	equal "$(values time first.nc)" 0
	refuses 1 "ends after 2 of its 6 frames" rti-slice --frames 0 -o cut.nc <(head -c 60000 stream.nc)
	equal "$(ls -A)" $'first.nc\nstream.nc'
}

test_outputs_of_every_kind() {
	rti-slice --quiet -o /dev/stdout "$FLOWS/2d/clean.nc" | rti-slice -o /dev/null
	cp "$FLOWS/2d/clean.nc" mine.nc
	refuses 2 "both an input and an output" rti-downsample -o ./mine.nc mine.nc
	ulimit -f 20
	refuses 1 "mine.nc: File too large" rti-slice -o mine.nc "$FLOWS/3d/clean.nc"
	cmp mine.nc "$FLOWS/2d/clean.nc"
	equal "$(ls -A)" mine.nc
}

run_tests
