#!/usr/bin/env bash
# rti-plot: each format, and text that stays text.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# svg_says FILE TEXT
svg_says() {
	grep -qF ">$2<" "$1" || die "$1 does not say $2"
}

test_formats_follow_the_name() {
	rti-alpha -o table.csv "$FLOWS/2d/clean.nc"
	for format in png:PNG svg:svg pdf:PDF gif:GIF; do
		rti-plot -o "flow.${format%:*}" "$FLOWS"/{2d,3d}/clean.nc
		rti-plot --columns h,alpha -o "table.${format%:*}" table.csv
		grep -qa "${format#*:}" "flow.${format%:*}"
		grep -qa "${format#*:}" "table.${format%:*}"
	done
	refuses 2 "must end in .png" rti-plot -o flow.jpg "$FLOWS/2d/clean.nc"
}

test_an_animation_has_every_frame() {
	rti-plot --frames 0:6:2 --rate 4 -o movie.gif "$FLOWS/2d/clean.nc"
	# Each frame opens with a graphic control block, which holds the delay: 25 hundredths.
	equal "$(od -An -v -tx1 movie.gif | tr -d '\n' | grep -o '21 f9 04 .. 19 00' | wc -l)" 4
}

test_a_strip_pairs_frames_by_time() {
	rti-slice --quiet --frames 0:3 "$FLOWS/2d/clean.nc" |
		rti-plot --count 2 --field w --label whole --label short -o strip.svg "$FLOWS/2d/clean.nc" -
	for text in "t = 0.00 s" "t = 1.40 s" "no frame" whole short "w (m/s)"; do
		svg_says strip.svg "$text"
	done
}

test_titles_and_names_stay_text() {
	local name="a_b^2 \`touch ran\` \"; system 'touch ran'; \" @x \\n.csv"
	rti-energy -o "$name" "$FLOWS/2d/clean.nc"
	rti-plot --columns ke --title "$name!" -o figure.svg "$name"
	svg_says figure.svg "$name"
	svg_says figure.svg "$name!"
	svg_says figure.svg "kinetic energy (m³/s²)"
	[[ ! -e ran ]]
}

test_what_cannot_be_drawn() {
	rti-alpha --quiet -o table.csv "$FLOWS/refuse/one_frame.nc"
	refuses 1 "has no column ke" rti-plot --columns ke -o a.png table.csv
	refuses 1 "column alpha has no values" rti-plot --columns alpha -o a.png table.csv
	refuses 1 "has no field v" rti-plot --field v -o a.png "$FLOWS/2d/clean.nc"
	refuses 1 "frame 7 of c" rti-plot -o a.png "$FLOWS/refuse/unwritten_frame.nc"
	equal "$(ls -A)" table.csv
}

run_tests
