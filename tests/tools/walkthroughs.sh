#!/usr/bin/env bash
# The commands of the two walkthroughs in docs/, as the pages print them, with a tiny model.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

SMALL=(--quiet --device cpu --hidden 16 --heads 2 --blocks 1 --inner 8 --tokens 6)

# follow PAGE: runs its fenced blocks of shell.
follow() {
	awk '/^```/ { inside = /sh$/; next } inside' "$SOURCE/docs/$1" | bash -euxo pipefail
}

test_from_a_tank() {
	mkdir tank
	ln -s "$TESTDATA/cameras/tiff" tank/dye
	ln -s "$TESTDATA/cameras/piv_openpiv" tank/piv
	walrus-train "${SMALL[@]}" --precision fp32 --steps 150 --lr 0.005 --noise 0 --mirror none --boundary open \
		-o model.nc "$FLOWS/2d/clean.nc"
	follow from-a-tank.md
	near "$(column alpha measured.csv)" 0.03 1e-3
	# So small a model only roughly knows the growth, and its short record may have no late window.
	# It misses alpha by 16%, and h by up to 9%.
	equal "$(column file predicted.csv)" predicted.nc
	near "$(rti-alpha --summary --window 2:7 predicted.nc | column alpha)" 0.03 0.25
	all_near "$(rti-alpha --frames 0:7 predicted.nc | column h)" "$(rti-alpha c.nc | column h)" 0.12
	(($(values time predicted.nc | wc -l) > 8)) # it goes on until the layer nears a wall
	[[ -s c.png && -s both.png ]]
}

test_from_simulations() {
	mkdir sims
	for seed in 1 2 3; do
		rti-gen-ic --quiet --grid 20x20x20 --k0 3 --steepness 1 --seed $seed |
			rti-dns --quiet --device cpu --until 1.4 --every 0.07 -o sims/run$seed.nc
	done
	walrus-train "${SMALL[@]}" --steps 0 -o walrus.nc "$FLOWS/2d/clean.nc"
	grid=16x16x16 every=0.2 planes=2 steps=20 horizon=6 follow from-simulations.md
	near "$(ncdump -h model.nc | sed -n 's/.*:frame_spacing = \(.*\) ;/\1/p')" 0.2 1e-6
	ncdump -h model.nc | grep ':cell_size = 0.0625, 0., 0.0625 ;'
	all_near "$(column time predicted.csv)" "$(seq 0 0.2 1.4)" 1e-9
	all_near "$(column h predicted.csv | head -n 2)" "$(column h simulated.csv | head -n 2)" 1e-6
	[[ -s growth.png ]]
}

run_tests
