#!/usr/bin/env bash
# Every tool has a man page that names exactly the options of its --help.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

tools() {
	find "$BIN" -maxdepth 1 -type f -executable -printf '%f\n'
}

options_in() {
	grep -oE -- '--[a-z0-9-]+' | sort -u
}

test_pages_list_the_options_of_help() {
	[[ $(tools) ]]
	for tool in $(tools); do
		# An option is the tag of a .TP paragraph in a page, and leads a line of --help.
		diff -u --label "$tool.1" --label "$tool --help" \
			<(sed -n '/^\.T[PQ]/{n; s/\\-/-/g; p}' "$SOURCE/man/$tool.1" | options_in) \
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
