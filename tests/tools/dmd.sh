#!/usr/bin/env bash
# rti-dmd, on simulated flows.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# One wave, two to the box, whose inviscid growth rate is sqrt(4 pi) = 3.5 on a sharp interface.
simulate() {
	rti-gen-ic --quiet --grid 32x64 --k0 2 --bandwidth 0.1 --steepness 1e-3 |
		rti-dns --quiet --device cpu --viscosity 0 --diffusivity 0 --until 1.2 --every 0.1 "$@"
}

test_the_leading_mode_grows_as_the_energy_does() {
	simulate -o run.nc
	rti-dmd --field w --energy 1 <run.nc 2>notes >table.csv
	grep -q "where the field is zero" notes
	rate=$(rti-energy run.nc | column ke | tail -n 2 | awk '{ print log($1 / (ke ? ke : 1)) / 0.2; ke = $1 }' | tail -n 1)
	rti-dmd --frames 8:12 --field w run.nc >table.csv
	near "$(column growth_rate table.csv)" "$rate" 0.02
	near "$(column error table.csv)" 0 0 1e-2
}

test_a_mode_is_written_as_a_field() {
	simulate | rti-slice --frames 11:12 -o run.nc
	rti-dmd --field w --crop-z 30:31 --modes modes.nc --reference run.nc run.nc >table.csv
	near "$(column overlap table.csv)" 1 1e-6
	all_near "$(values w modes.nc)" "$(rti-slice --frames 0 --crop-z 30:31 -o first.nc run.nc && values w first.nc)" 0 \
		"$(column amplitude table.csv | awk '{ print 0.05 * $1 }')"
	near "$(values growth_rate modes.nc)" "$(column growth_rate table.csv)" 1e-8
	rti-dmd --count 1 --modes modes.nc "$FLOWS/3d/clean.nc" >table.csv
	ncdump -h modes.nc | grep -F 'float vorticity_z_im(mode, z, y, x)'
}

test_a_compressed_record_of_several_slabs_gives_the_same() {
	rti-gen-ic --quiet --grid 32x32x64 --k0 4 | rti-dns --quiet --device cpu --until 0.14 --every 0.01 -o run.nc
	rti-slice --compress -o packed.nc run.nc
	equal "$(rti-dmd --crop-z 2:60 packed.nc)" "$(rti-dmd --crop-z 2:60 run.nc)"
}

test_refusals_name_their_cause() {
	refuses 1 "time steps are uneven" rti-dmd "$FLOWS/2d/time_uneven.nc"
	refuses 1 "has no u" rti-dmd "$FLOWS/2d/c_only.nc"
	refuses 1 "z is not uniform" rti-dmd "$FLOWS/2d/stretched_z.nc"
	refuses 1 "hole" rti-dmd --field c "$FLOWS/2d/holes_missing_value.nc"
	refuses 1 "too few frames" rti-dmd "$FLOWS/refuse/one_frame.nc"
	refuses 1 "needs 9" rti-dmd --delays 7 "$FLOWS/2d/clean.nc"
	refuses 2 "not both" rti-dmd --rank 2 --energy 0.9 "$FLOWS/2d/clean.nc"
}

test_a_stream_gives_a_files_modes_and_refusals() {
	local field options=(--frames 1: --crop-z 2:9 --crop-x 1:6)
	rti-slice -o run.nc "$FLOWS/3d/clean.nc"
	for field in c vorticity; do
		rti-dmd "${options[@]}" --field $field --modes file.nc -o file.csv run.nc
		rti-slice run.nc | rti-dmd "${options[@]}" --field $field --modes pipe.nc -o pipe.csv
		cmp file.csv pipe.csv
		equal "$(ncdump pipe.nc | sed '1,/^data:/d' | cksum)" "$(ncdump file.nc | sed '1,/^data:/d' | cksum)"
	done
	refuses 1 "time steps are uneven" rti-dmd <(rti-slice "$FLOWS/2d/time_uneven.nc")
}

run_tests
