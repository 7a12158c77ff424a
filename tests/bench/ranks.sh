#!/usr/bin/env bash
# Times two ranks of one thread beside one rank of two threads, on the CPU. They should reach 85%.
# Usage: ranks.sh [PATTERN], where PATTERN picks rows.
#   BIN  the tools (default: ./bin)
pattern=${1:-.}
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

if [[ ! -f $(dirname "$(command -v rti-dns)")/../lib/walrus-rti/walrus-rti-mpi.so ]]; then
	echo "  Skipped the ranks: this build has no MPI."
	exit 0
fi
two_ranks=(mpirun -n 2 --allow-run-as-root --oversubscribe --mca btl "self,vader" --mca oob_tcp_if_include lo)

# compare LABEL MEASURE COMMAND...: MEASURE turns the command's messages into the time of its work.
compare() {
	local threads=() ranks=()
	for _ in 1 2 3; do
		threads+=("$("${@:3}" --threads 2 2>&1 | $2)")
		ranks+=("$("${two_ranks[@]}" "${@:3}" --threads 1 2>&1 | $2)")
	done
	awk -v label="$1" -v threads="${threads[*]}" -v ranks="${ranks[*]}" '
		function best(list, times, i) {
			if (split(list, times, " ") < 3) { print label, "FAILED"; exit 1 }
			for (i in times) if (times[i] < times[1]) times[1] = times[i]
			return times[1]
		}
		BEGIN { one = best(threads); two = best(ranks)
			printf "%-44s %10.3f %10.3f %6.0f%%\n", label, one, two, 100 * one / two }' || status=1
}

# shellcheck disable=SC2317 # called as a MEASURE
seconds_stepping() {
	sed -n 's/.* steps in \([0-9.]*\) s.*/\1/p'
}

# solver GRID STEPS
solver() {
	wanted "ranks: rti-dns $1" || return 0
	rti-gen-ic --quiet --grid "$1" --steepness 1 -o start.nc
	compare "rti-dns $1, $2 steps" seconds_stepping \
		rti-dns --device cpu --dt 1e-4 --until "$2e-4" --every 1 -o /dev/null start.nc
}

# shellcheck disable=SC2317
seconds_training() {
	awk '/ ms a step/ { print $2 * $5 / 1000 }'
}

# training MODEL GRID BATCH STEPS
training() {
	wanted "ranks: walrus-train $1" || return 0
	rti-gen-ic --quiet --grid "$2" --steepness 1 | rti-dns --quiet --device cpu --until 0.5 --every 0.1 -o flow.nc
	compare "walrus-train $1, $2, batch $3, $4 steps" seconds_training \
		walrus-train --device cpu --model "$1" --batch "$3" --steps "$4" -o /dev/null flow.nc
}

printf '\n%-44s %10s %10s %7s\n' 'Seconds of work' '2 threads' '2 ranks' Speed
solver 128x128x128 100
solver 256x256x256 20
solver 1024x2048 100
training tiny 64x64 2 200
training small 128x128 4 20
exit $status
