#!/usr/bin/env bash
# What is past a limit of docs/limits.md, or past the memory allowed, is refused before any work.
# shellcheck source=tests/tools/jobs-lib.sh
. "$(dirname "$0")/jobs-lib.sh"

# at_once WORDS COMMAND...: it is refused within a few seconds of CPU time.
at_once() {
	refuses 1 "$1" prlimit --cpu=5 "${@:2}"
}

# hollow FILE FRAMES NZ NX: a flow that claims this size, and holds nothing.
hollow() {
	ncgen -k nc4 -o "$1" <<-END
		netcdf hollow { dimensions: time = $2; z = $3; x = $4;
		variables: float c(time, z, x), u(time, z, x), w(time, z, x);
		:atwood = 0.5; :gravity = 2.; }
	END
}
LAYOUT=(--cell-size 1 --frame-interval 1 --up z)

# blank_tiff FILE SIDE: the header of a square image whose pixels are missing.
blank_tiff() {
	local tag bytes='II*\0\x08\0\0\0\x05\0'
	for tag in "256 $2" "257 $2" "258 8" "273 74" "279 1"; do
		bytes+=$(awk '{ printf "\\x%x\\x1\\x4\\x0\\x1\\x0\\x0\\x0\\x%x\\x%x\\x0\\x0",
			$1 % 256, $2 % 256, $2 / 256 }' <<<"$tag")
	done
	printf '%b' "$bytes" '\x0\x0\x0\x0\x0' >"$1"
}

test_grids_and_frames() {
	hollow wide.nc 2 2 65537
	at_once "65536 cells in x" rti-alpha "${LAYOUT[@]}" wide.nc
	hollow long.nc $((2 ** 24 + 1)) 2 2
	at_once 16777216 rti-alpha "${LAYOUT[@]}" long.nc
	hollow long.nc 2049 2 2
	at_once 2048 rti-dmd "${LAYOUT[@]}" long.nc
	at_once 8589934592 rti-gen-ic --grid 4096x4096x513
	at_once 16777216 rti-import --every 1e-9 "$FLOWS/2d/clean.nc"
	at_once 16777216 rti-dns --device cpu --until 2 --every 1e-9 "$FLOWS/2d/clean.nc"
}

test_tensors_nesting_and_images() {
	local header='{"t": {"dtype": "F32", "shape": [1, 1, 1, 1, 1, 1, 1], "data_offsets": [0, 4]}}'
	printf '\x60\0\0\0\0\0\0\0%-96s1234' "$header" >deep.safetensors
	at_once "dimensions" walrus-convert deep.safetensors
	printf '\x93NUMPY\1\0\x60\0%-96s1' "{'descr': '<u1', 'shape': (1, 1, 1, 1, 1, 1, 1, 1, 1)}" >deep.npy
	at_once "8 dimensions" rti-alpha deep.npy

	printf '[%.0s' {1..100000} >deep.yaml
	at_once "nested too deeply" walrus-convert --config deep.yaml "$TESTDATA/convert/finetuned.pth"
	truncate -s 2M deep.yaml
	at_once "deep.yaml" walrus-convert --config deep.yaml "$TESTDATA/convert/finetuned.pth"

	blank_tiff wide1.tif 32769 && ln wide1.tif wide2.tif
	at_once 32768 rti-piv --cell-size 1 --frame-interval 1 wide1.tif wide2.tif
}

test_every_tool_refuses_work_beyond_its_memory() {
	local limit=(prlimit --as=1000000000)
	ASAN_OPTIONS='' "${limit[@]}" rti-alpha --version || skip "the sanitizers need all of the address space"
	fetch_inputs
	hollow flow.nc 8 32768 32768
	cp flow.nc other.nc
	blank_tiff huge.tif 32768 && ln huge.tif huge1.tif && ln huge.tif huge2.tif
	for tool in $(tools); do
		take_job "$tool"
		case $tool in
		rti-gen-ic) job+=(--grid 1024x1024x1024 --eddies 1) ;;
		rti-piv) job=(rti-piv --cell-size 1 --frame-interval 1 huge1.tif huge2.tif) ;;
		rti-plif) job=(rti-plif --cell-size 1 --frame-interval 1 --background huge.tif --fill huge.tif --absorption 1 --parallel huge.tif) ;;
		walrus-convert) continue ;; # it holds one tensor, which its input must really contain
		*) job+=("${LAYOUT[@]}") ;;
		esac
		at_once "of memory, but only 1.0 GB" "${limit[@]}" "${job[@]}" -o $out
	done
	at_once "the machine has 1.0 GB" "${limit[@]}" walrus-train --device cpu --model released -o out.nc "$FLOWS/2d/clean.nc"
	truncate -s 1G huge.csv && seq 1000 | sed 's/.*/a,&/' | dd of=huge.csv conv=notrunc
	at_once "of memory, but only 1.0 GB" "${limit[@]}" rti-plot -o out.png huge.csv
}

run_tests
