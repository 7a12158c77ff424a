#!/usr/bin/env bash
# The demo's Makefile, on a flow and a training run small enough for a test.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

demo() {
	MAKEFLAGS='' make --no-print-directory -f "$SOURCE/pipelines/demo.mk" OUT=out TRAINING_SEEDS=1 \
		FLOW='--grid 32x32x32 --quiet' STEPS=12 SLICES=2 "$@"
}

test_it_leaves_a_model_test_slices_and_a_report_that_quotes_their_alpha() {
	demo >printed
	equal "$(ls out/test)" $'00.nc\n01.nc'
	near "$(rti-alpha out/rollouts/01.nc | column time | tail -n 1)" 3 1e-9
	local alpha image
	alpha=$(rti-alpha --mean --summary --window-time 2.1:3 out/test/*.nc | column alpha)
	near "$(awk '/^alpha, simulation/ { print $3 }' printed)" "$alpha" 0 1e-4
	near "$(sed -n 's/.*fitted from 2.1 to 3 s<td>\([^<]*\).*/\1/p' out/report.html)" "$alpha" 0.01
	equal "$(tail -n 1 printed)" "report: out/report.html"
	equal "$(grep -c '<img' out/report.html)" 5
	grep -q 'spectrum of kinetic energy' out/spectra.svg
	near "$(rti-alpha --frames 23 out/test/00.nc | column time)" 2.1 1e-9
	while read -r image; do [[ -s out/$image ]]; done < <(sed -n 's/.*src="\([^"]*\)".*/\1/p' out/report.html)
	demo --question out/report.html
}

test_a_report_keeps_text_as_text() {
	# shellcheck source=pipelines/report-lib.sh
	. "$SOURCE/pipelines/report-lib.sh"
	equal "$(printf 'run,alpha,steps\n"<b>, ""&""",0.0229412,15000\n' | csv_table - | sed -n 3p)" \
		'<tr><td class=text>&lt;b&gt;, "&amp;"<td>0.0229<td>15000'
	equal "$(figure 'a #"1.png' '<i>' | head -n 1)" '<figure><img src="a%20%23&quot;1.png" alt="&lt;i&gt;">'
}

run_tests
