#!/usr/bin/env bash
# pipelines/slurm.sh and the pipeline's LAUNCHER, with stand-ins for Slurm's commands.
# shellcheck source=tests/tools/training-lib.sh
. "$(dirname "$0")/training-lib.sh"

stand_in() {
	mkdir -p slurm
	printf '#!/usr/bin/env bash\n%s\n' "$2" >"slurm/$1"
	chmod +x "slurm/$1"
}

# A cluster of one task, and a Makefile that trains one model as the paper's rules do.
# shellcheck disable=SC2016
set_up() {
	export PATH=$PWD/slurm:$PATH SLURM_JOB_ID=7 OMP_NUM_THREADS=1
	unset MAKEFLAGS
	stand_in srun 'while [[ $1 == --* ]]; do shift; done; echo $$ >task; exec "$@"'
	stand_in scancel '[[ $* == "--signal=TERM 7" ]] && kill -TERM "$(<task)"'
	stand_in scontrol 'echo "$*" >>requests'
	cp "$PLANE" flow.nc
	cat >Makefile <<-EOF
		SCALE = smoke
		include $SOURCE/pipelines/paper/all.mk
		model.nc: settings/STEPS
		${TAB}\$(drop_stale_state)
		${TAB}\$(LAUNCHER) walrus-train --quiet --resume --log model.csv -o \$@ \\
		${TAB}--device cpu ${SMALL[*]} --steps \$(STEPS) --save-interval 0.05 flow.nc
	EOF
}
TAB=$'\t'

# until_time_is_up ARGUMENT...: the warning comes once training is under way.
until_time_is_up() {
	"$SOURCE/pipelines/slurm.sh" "$@" &
	while [[ ! -e model.nc.state ]] && kill -0 $!; do sleep 0.01; done
	kill -USR1 $!
	wait $!
}

test_a_job_is_requeued_at_its_limit_and_carries_on() {
	set_up
	until_time_is_up model.nc STEPS=2500 2>log
	grep -q 'stopped by SIGTERM' log
	equal "$(<requests)" "requeue 7"
	[[ -e model.nc.state && ! -e model.nc ]]
	"$SOURCE/pipelines/slurm.sh" model.nc STEPS=2500
	equal "$(<requests) $(column step model.csv | wc -l)" "requeue 7 2500"
	[[ -e model.nc && ! -e model.nc.state ]]
}

test_a_changed_setting_starts_training_again() {
	set_up
	until_time_is_up model.nc STEPS=1000000
	"$SOURCE/pipelines/slurm.sh" model.nc STEPS=3
	equal "$(column step model.csv | wc -l)" 3
}

test_a_failure_is_not_requeued() {
	set_up
	refuses 2 "--steps" "$SOURCE/pipelines/slurm.sh" model.nc STEPS=many
	[[ ! -e requests ]]
}

test_the_launcher_leads_each_tool_that_scales() {
	env -u MAKEFLAGS make -C "$SOURCE/pipelines" --dry-run emulation SCALE=smoke OUT="$PWD" LAUNCHER='mpirun -n 4' >log
	equal "$(grep -o '[^|]*\(rti-dns\|walrus-train\|walrus-rollout\)' log | sed 's/^\s*//; s,.*/,,' | sort -u | xargs)" \
		"fifo.sh mpirun -n 4 rti-dns mpirun -n 4 walrus-rollout mpirun -n 4 walrus-train"
}

run_tests
