#!/usr/bin/env bash
# Every tool has a man page that names exactly the options of its --help.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_pages_list_the_options_of_help() {
	[[ $(tools) ]]
	for tool in $(tools); do
		# An option leads a line of --help.
		diff -u --label "$tool.1" --label "$tool --help" \
			<(documented_options "$tool") \
			<("$tool" --help | sed -nE '/^Example:/q; s/^  ((-[^ ]+,? ?)+).*/\1/p' | options_in)
	done
}

test_every_tool_has_the_same_manners() {
	for tool in $(tools); do
		[[ $("$tool" --help) == *Example:*"$tool"* ]]
		[[ $("$tool" --version) == "$tool (walrus-rti) "* ]]
		refuses 2 "--no-such-option" "$tool" --no-such-option
	done
}

run_tests
