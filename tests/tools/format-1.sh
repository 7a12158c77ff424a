#!/usr/bin/env bash
# Files that the first tools wrote, in version 1 of each format, must always open whole.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

OLD=$TESTDATA/format-1

# Every number of every variable, as ncdump reads it.
data() {
	ncdump -p 9,17 "$1" | sed '1,/^data:/d' | cksum
}

test_a_flow_keeps_its_fields_faces_budgets_and_attributes() {
	rti-slice -o copy.nc "$OLD/flow.nc"
	for variable in $(ncdump -h "$OLD/flow.nc" | sed -n 's/^\t\(float\|double\) \(\w*\).*/\2/p'); do
		equal "$(values "$variable" copy.nc)" "$(values "$variable" "$OLD/flow.nc")"
	done
	equal "$(ncdump -h "$OLD/flow.nc" | grep -P '^\t\t\w*:(?!history)' | grep -vxFf <(ncdump -h copy.nc))" ""
}

test_a_simulation_carries_on_from_it() {
	rti-dns --device cpu --until 1 --every 0.2 -o later.nc "$OLD/flow.nc" 2>notes
	equal "$(grep -c 'no face' notes)" 0
	near "$(rti-energy later.nc | column ke | tail -n 1)" 0.004885189932 1e-4
}

test_a_checkpoint_keeps_every_tensor() {
	walrus-train --device cpu --init "$OLD/checkpoint.nc" --steps 0 -o copy.nc
	equal "$(data copy.nc)" "$(data "$OLD/checkpoint.nc")"
}

test_it_still_predicts_the_same() {
	near "$(walrus-rollout --device cpu --checkpoint "$OLD/checkpoint.nc" --precision fp32 --no-jitter \
		--steps 3 "$FLOWS/2d/clean.nc" | rti-energy | column ke | tail -n 1)" 8.800519e-05 1e-4
}

run_tests
