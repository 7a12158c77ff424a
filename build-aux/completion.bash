# shellcheck shell=bash
# Completes a tool's options, and the words that an option chooses between, from the tool's --help.
# Whatever this leaves, the shell completes as a file name.
_walrus_rti() {
	local word=$2 before=$3 options choices
	[[ $word != = ]] || word=
	[[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}

	# A line for each option: its names, and then what it takes.
	options=$("${1/#\~/$HOME}" --help 2>/dev/null |
		sed -nE '/^Example:/q; s/^  ((-[^ ]+, )*--[^ ]+( [^ ]+)?).*/\1/p')
	if [[ $word == -* ]]; then
		choices=$(grep -oE -- '--[a-z0-9-]+' <<<"$options")
	else
		choices=$(awk -v option="$before" '$1 == option && $2 ~ /^[^A-Z]+\|[^A-Z]+$/ {
			gsub(/\|/, " ", $2); print $2 }' <<<"$options")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
