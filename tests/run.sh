#!/usr/bin/env bash
# Runs test programs, each of which prints a line of TAP for each test, and adds up the results.
# A program's output goes to NAME.log, and is shown if anything in it failed.
set -u
passed=0 failed=0 skipped=0

for name in "$@"; do
	program=./$name
	[[ -f $program ]] || program=${srcdir:?}/$name
	log=${name%.sh}.log
	mkdir -p "$(dirname "$log")"
	# A sanitizer's report fails the program, even from a tool that a test expects to fail.
	ASAN_OPTIONS=handle_abort=1:exitcode=99:log_path=$PWD/$log.report:${ASAN_OPTIONS:-} \
		UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1:log_path=$PWD/$log.report \
		"$program" >"$log" 2>&1 </dev/null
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

	((failures == 0)) || grep -av '^ok' "$log"
	printf '%-4s  %s (%d)\n' "$( ((failures)) && echo FAIL || echo ok)" "$name" "$passes"
	sed -n 's/^ok.*# SKIP/      skipped:/p' "$log"
	passed=$((passed + passes)) failed=$((failed + failures)) skipped=$((skipped + skips))
done

echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
