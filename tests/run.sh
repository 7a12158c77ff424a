#!/usr/bin/env bash
# Runs test programs, each of which prints a line of TAP for each test, and adds up the results.
# A program's output goes to NAME.log, and is shown if anything in it failed. TEST_JOBS run at once.
# Programs whose names match the extended regular expression TEST_EXCEPT are left out.
set -u

# run NAME: shows its result, and adds its counts to the file $counts.
run() {
	local name=$1 program=./$1 log=${1%.sh}.log leaks=0 status report skips passes failures
	[[ -f $program ]] || program=${srcdir:?}/$name
	mkdir -p "$(dirname "$log")"

	# A sanitizer's report counts even if it comes from a tool that a test expects to fail.
	# The tools must free their memory; a Check suite's fixtures need not.
	[[ $name != *.sh ]] || leaks=1
	ASAN_OPTIONS=detect_leaks=$leaks:handle_abort=1:exitcode=99:log_path=$PWD/$log.report \
		UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1:log_path=$PWD/$log.report \
		env --default-signal=PIPE "$program" >"$log" 2>&1 </dev/null 3>&-
	status=$?
	for report in "$log".report.*; do
		[[ -f $report ]] || continue
		echo "not ok - a sanitizer's report" | cat - "$report" >>"$log"
		rm "$report"
	done

	skips=$(grep -ac '^ok.*# SKIP' "$log")
	passes=$(($(grep -ac '^ok' "$log") - skips))
	failures=$(grep -ac '^not ok' "$log")
	if ((status == 77)); then
		skips=$((skips + 1))
	elif ((failures == 0 && (status != 0 || passes + skips == 0))); then
		failures=1
	fi

	flock 3
	((failures == 0)) || grep -av '^ok' "$log"
	printf '%-4s  %s (%d)\n' "$( ((failures)) && echo FAIL || echo ok)" "$name" "$passes"
	sed -n 's/^ok.*# SKIP/      skipped:/p' "$log"
	echo "$passes $failures $skips" >&3
} 3>>"$counts"

counts=$(mktemp)
trap 'rm "$counts"' EXIT
export counts
export -f run
# shellcheck disable=SC2016 # for the inner shell
printf '%s\n' "$@" | grep -Ev "${TEST_EXCEPT:-^$}" | xargs -r -n 1 -P "${TEST_JOBS:-1}" bash -c 'run "$0"' || exit
awk '{ passed += $1; failed += $2; skipped += $3 }
	END { printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped; exit failed > 0 }' "$counts"
