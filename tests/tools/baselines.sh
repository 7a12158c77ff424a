#!/usr/bin/env bash
# The baselines, as a user trains, converts and rolls them out.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

PLANE=$TESTDATA/flows/2d/clean.nc VOLUME=$TESTDATA/flows/3d/clean.nc GOLDEN=$TESTDATA/baselines
MODELS=('fno --inner 16 --modes 6' 'tfno --inner 16 --modes 6' 'convnext-unet --stages 1 --filter 3')

# train MODEL OPTION...: MODEL may bring options of its own.
train() {
	# shellcheck disable=SC2086
	walrus-train --device cpu --hidden 8 --blocks 1 --context 2 --model $1 "${@:2}"
}

roll() {
	walrus-rollout --device cpu --checkpoint model.nc "$@"
}

# c_in FRAME FILE
c_in() {
	rti-slice --quiet --frames "$1" -o frame.nc "$2"
	values c frame.nc
}

# share_of_change PREDICTION TRUTH: the predicted change in c from frame 1 to 2, projected on the true change.
# It is 1 for a perfect model, and 0 for one that stands still.
share_of_change() {
	c_in 1 "$2" >before && c_in 2 "$2" >after && c_in 2 "$1" >predicted
	paste before after predicted | awk '{ along += ($3 - $1) * ($2 - $1); all += ($2 - $1) ^ 2 } END { print along / all }'
}

test_each_learns_in_both_dimensions_by_both_recipes() {
	for model in "${MODELS[@]}"; do
		for file in "$PLANE" "$VOLUME"; do
			for recipe in well scratch; do
				train "$model" --recipe $recipe --noise 0 --mirror none --steps 150 --lr 0.02 --precision fp32 \
					--log log.csv -o model.nc "$file"
				column loss log.csv | awk 'NR <= 10 { first += $1 } NR > 140 { last += $1 } END { exit !(last < 0.7 * first) }'
				roll --steps 1 -o predicted.nc "$file"
				between "$(share_of_change predicted.nc "$file")" 0.4 1.4 # these small models reach 0.49 to 1.24
			done
		done
	done
}

test_each_takes_all_the_aids_and_repeats_itself() {
	for model in "${MODELS[@]}"; do
		for name in a b; do
			train "$model" --recipe scratch --profile-terms --batch 2 --accumulate 2 --steps 20 \
				--validate "$PLANE" --log $name.csv -o model.nc "$PLANE"
		done
		cmp a.csv b.csv
		[[ $(column rollout_profile_loss a.csv) == *[1-9]* ]]
		walrus-train --device cpu --init model.nc --steps 2 -o tuned.nc "$PLANE"
		identical "$(ncdump -h tuned.nc | grep change_rms)" "$(ncdump -h model.nc | grep change_rms)"
	done
}

test_z_scores_are_the_files_mean_and_deviation() {
	train fno --steps 0 -o model.nc "$PLANE"
	all_near "$(ncdump -h model.nc | awk -F '[=,]' '/:field_(mean|deviation) / { print $2 + 0 }')" \
		"$(values c "$PLANE" | awk '{ s += $1; q += $1 * $1 } END { print s / NR; print sqrt(q / NR - (s / NR) ^ 2) }')" 1e-4
}

# The counts are those of The Well's classes.
test_the_default_sizes_are_the_benchmarks() {
	rti-gen-ic --quiet --grid 16x16 | rti-dns --quiet --device cpu --until 0.4 --every 0.1 -o flow.nc
	for model in fno:19010435 tfno:19275275 convnext-unet:18573453; do
		walrus-train --model "${model%:*}" --steps 0 -o model.nc flow.nc
		equal "$(ncdump -h model.nc | awk -F '[(),[:space:]]+' '$3 == "=" && $2 !~ /:/ { size[$2] = $4 }
			$2 == "float" { n = 1; for (i = 4; i < NF; i++) n *= size[$i]; total += n } END { print total }')" "${model#*:}"
	done
}

test_the_packages_files_give_the_packages_rollout() {
	for file in fno_2d.pt fno_2d.safetensors; do
		walrus-convert --stats "$GOLDEN/stats-2d.yaml" --nondimensional -o model.nc "$GOLDEN/$file"
		roll --precision fp32 --keep-unphysical --steps 2 -o out.nc "$PLANE"
		all_near "$(values c out.nc | tail -n 768)" "$(cat "$GOLDEN/fno_2d-rollout.txt")" 0 1e-4
	done
}

# The same statistics for densities of 2 and 6, and velocities with sqrt(A g H) = 0.5.
test_statistics_in_a_data_sets_own_units_are_converted_or_refused() {
	printf '%s\n' 'mean: {density: 3.8, velocity: [0.01, -0.015]}' 'std: {density: 1.6, velocity: [0.1, 0.15]}' >raw.yaml
	local convert=(walrus-convert --stats raw.yaml --field density -o model.nc "$GOLDEN/fno_2d.pt")
	refuses 2 "give that set's --atwood, --gravity and --height" "${convert[@]}"
	refuses 2 "all three" "${convert[@]}" --atwood 0.5
	convert+=(--atwood 0.5 --gravity 0.25 --height 2)
	refuses 2 "--pure LIGHT:HEAVY" "${convert[@]}"
	"${convert[@]}" --pure 2:6
	roll --precision fp32 --keep-unphysical --steps 2 -o out.nc "$PLANE"
	all_near "$(values c out.nc | tail -n 768)" "$(cat "$GOLDEN/fno_2d-rollout.txt")" 0 1e-4
}

test_conversion_refuses_what_it_would_get_wrong() {
	local convert=(walrus-convert -o model.nc "$GOLDEN/unet_3d.safetensors")
	refuses 2 "--stats must name" "${convert[@]}"
	refuses 1 "mean.velocity must be 3 numbers" "${convert[@]}" --stats "$GOLDEN/stats-2d.yaml"
	sed s/concentration/density/ "$GOLDEN/stats-3d.yaml" >stats.yaml
	refuses 1 "mean.concentration must be a number" "${convert[@]}" --stats stats.yaml
	convert+=(--stats stats.yaml --field density --nondimensional)
	echo 'data: {train_dataset: {_target_: the_well.data.datasets.DeltaWellDataset}}' >run.yaml
	refuses 1 "only WellDataset" "${convert[@]}" --config run.yaml
	sed -i s/Delta// run.yaml
	"${convert[@]}" --config run.yaml
	refuses 1 "only Walrus" walrus-convert --config back.yaml -o back.safetensors model.nc
}

test_misfits_are_refused() {
	refuses 2 "--heads does not apply to fno" train fno --heads 2 -o model.nc "$PLANE"
	refuses 2 "--modes does not apply to walrus" walrus-train --modes 2 -o model.nc "$PLANE"
	refuses 2 "--recipe well does not apply" walrus-train --recipe well -o model.nc "$PLANE"
	refuses 2 "must be odd" train convnext-unet --filter 4 -o model.nc "$PLANE"
	refuses 1 "multiple of 16 cells along each axis, not 24" train convnext-unet -o model.nc "$PLANE"
	refuses 1 "of memory" train fno --hidden 16384 --modes 256 -o model.nc "$VOLUME"
	train "${MODELS[0]}" --steps 0 -o model.nc "$PLANE"
	refuses 1 "only --context 2" roll --context 3 -o out.nc "$PLANE"
	refuses 1 "2D" roll -o out.nc "$VOLUME"
	refuses 1 "only 2D" walrus-train --device cpu --init model.nc -o tuned.nc "$VOLUME"
}

run_tests
