# shellcheck shell=bash disable=SC2034
# For the tests of rti-import.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"
export OMP_NUM_THREADS=1

CAMERAS=$TESTDATA/cameras CLEAN=$FLOWS/2d/clean.nc FORMATS=$TESTDATA/cameras/formats
DYE=(--cell-size 0.015 --frame-interval 0.2 --pure 50400:400 --atwood 0.05 --gravity 9.81)
OPENPIV=(--piv-units 'px,px/s' --piv-pixel 0.0009375 --piv-up y)

# same VARIABLE FILE WANTED ABSOLUTE [HOLES]: every value agrees, but for so many that are NaN.
same() {
	equal "$(paste <(values "$1" "$2") <(values "$1" "$3") | awk -v limit="$4" '
		NF == 2 && $1 ~ /NaN|_/ { holes++; next }
		NF != 2 || $1 - $2 > limit || $2 - $1 > limit { wrong++ }
		END { print (NR ? wrong + 0 : "all") " wrong, " holes + 0 " holes" }')" "0 wrong, ${5:-0} holes"
}

# holds VARIABLE FILE WANTED...: its values, to six digits.
holds() {
	equal "$(values "$1" "$2" | awk '{ print /NaN|_/ ? "hole" : sprintf("%.6g", $1 + 0) }' | xargs)" "${*:3}"
}

# table NAME HEADER ROW...
table() {
	printf '%s\n' "${@:2}" >"$1"
}

# asks_for STATUS 'FLAG...' COMMAND...: its message asks for just these flags, one on each line.
asks_for() {
	local status=0
	"${@:3}" --quiet >/dev/null 2>message || status=$?
	equal "$status $(sed -nE '/^Try/d; s/^[^ ]* .*: give (--[a-z-]+).*/\1/p; s/^  and (for [^ ]* )?(--[a-z-]+).*/\2/p' message | xargs)" "$1 $2"
}
