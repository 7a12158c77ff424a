#!/usr/bin/env bash
# Files that the first tools wrote, in version 1 of each format, must always open whole.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

OLD=$TESTDATA/format-1

# Every number of every variable, as ncdump reads it.
data() {
	ncdump -p 9,17 "$1" | sed '1,/^data:/d'
}

test_a_flow_keeps_its_fields_faces_budgets_and_attributes() {
	rti-slice -o copy.nc "$OLD/flow.nc"
	for variable in $(ncdump -h "$OLD/flow.nc" | sed -n 's/^\t\(float\|double\) \(\w*\).*/\2/p'); do
		identical "$(values "$variable" copy.nc)" "$(values "$variable" "$OLD/flow.nc")"
	done
	equal "$(ncdump -h "$OLD/flow.nc" | grep -P '^\t\t\w*:(?!history)' | grep -cvxFf <(ncdump -h copy.nc))" 0
}

test_a_simulation_carries_on_from_it() {
	rti-dns --device cpu --until 1 --every 0.2 -o later.nc "$OLD/flow.nc" 2>notes
	equal "$(grep -c 'no face' notes)" 0
	near "$(rti-energy later.nc | column ke | tail -n 1)" 0.004885189932 1e-4
}

test_a_checkpoint_keeps_every_tensor() {
	walrus-train --device cpu --init "$OLD/checkpoint.nc" --steps 0 -o copy.nc
	identical "$(data copy.nc)" "$(data "$OLD/checkpoint.nc")"
}

test_it_still_predicts_the_same() {
	near "$(walrus-rollout --device cpu --checkpoint "$OLD/checkpoint.nc" --precision fp32 --no-jitter \
		--steps 3 "$FLOWS/2d/clean.nc" | rti-energy | column ke | tail -n 1)" 8.800519e-05 1e-4
}

# resumes NAME RECIPE OPTION...: the command that saved train/NAME.nc.state, part of the way through, leads
# to the log of that release's unbroken run, and to the weights of an unbroken run now by the recipe that was
# then the default. The tolerances allow for other processors' rounding.
resumes() {
	local name run=(walrus-train --device cpu --threads 1 --precision fp32 --steps 40 "${@:3}" "$FLOWS/2d/clean.nc")
	cp "$OLD/train/$1.nc.state" .
	refuses 0 "resuming from $1.nc.state" "${run[@]}" --resume --log log.csv -o "$1.nc"
	[[ ! -e $1.nc.state ]]
	all_near "$(numbers log.csv)" "$(numbers "$OLD/train/$1.csv")" 1e-3
	"${run[@]}" --recipe "$2" -o whole.nc
	for name in embed.2.proj2.weight blocks.0.space_mixing.ff_out.weight debed.2.proj2.bias; do
		all_near "$(values $name "$1.nc")" "$(values $name whole.nc)" 1e-3 1e-5
	done
}

# numbers TABLE: a log's cells up to energy_error, one a line. That release logged no step 0, and fitted
# alpha differently.
numbers() {
	sed '1d; /^0,/d' "$1" | cut -d, -f1-7 | tr -s ',\n' '\n'
}

test_a_saved_training_resumes() {
	resumes plain scratch --hidden 8 --heads 1 --blocks 1 --inner 1 --tokens 4 --batch 2
}

test_a_saved_finetuning_resumes_and_keeps_its_best_weights() {
	resumes finetuned paper --init "$OLD/checkpoint.nc" --lr 0.01 --seed 6 \
		--validate "$FLOWS/2d/clean.nc" --validate-every 5 --select loss
	ncdump -h finetuned.nc | grep ':step = 15\. ;' # from before the stop
}

run_tests
