# shellcheck shell=bash
# For tests of the tools. A script sources this, defines functions named test_*, and ends with
# run_tests. Each function runs in an empty folder of its own, with the tools on PATH, and fails at
# its first failing command or pipeline. To run one script by hand, start it in the build folder.

SOURCE=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TESTDATA=$SOURCE/testdata
FLOWS=$TESTDATA/flows
BIN=${BIN:-$PWD/bin}
export SOURCE TESTDATA FLOWS BIN PATH=$BIN:$PATH LC_ALL=C

die() {
	echo "$*" >&2
	exit 1
}

# A copy may be changed even where the source tree is read-only, as under make distcheck.
cp() {
	command cp --no-preserve=mode "$@"
}

# skip REASON: ends a test that this machine cannot run.
skip() {
	echo "$*"
	exit 77
}

# equal GOT WANTED
equal() {
	[[ $1 == "$2" ]] || die "got '$1', wanted '$2'"
}

# near GOT WANTED RELATIVE [ABSOLUTE]: the two tolerances add.
near() {
	awk -v got="$1" -v wanted="$2" -v relative="$3" -v absolute="${4:-0}" 'BEGIN {
		limit = relative * (wanted < 0 ? -wanted : wanted) + absolute
		exit !(got ~ /^-?[0-9.]/ && got - wanted <= limit && wanted - got <= limit)
	}' || die "got '$1', wanted $2 within $3 relative and ${4:-0} absolute"
}

# all_near GOT WANTED RELATIVE [ABSOLUTE]: the same for two lists, a number a line.
all_near() {
	local got wanted i
	mapfile -t got <<<"$1"
	mapfile -t wanted <<<"$2"
	equal "${#got[@]} numbers" "${#wanted[@]} numbers"
	for i in "${!wanted[@]}"; do near "${got[i]}" "${wanted[i]}" "${@:3}"; done
}

# column NAME [FILE]: that column of a CSV table without quoted cells, a value a line.
column() {
	awk -F, -v name="$1" 'NR > 1 { print $at; next }
		{ for (i = 1; i <= NF; i++) if ($i == name) at = i; if (!at) exit 1 }' "${2:--}"
}

# values VARIABLE FILE: a netCDF variable as ncdump reads it, a value a line.
values() {
	ncdump -p 9,17 -v "$1" "$2" | sed '1,/^data:/d; s/.*=//' | tr -s ' ,;}\n' '\n' | sed '/^$/d'
}

# refuses STATUS WORDS COMMAND...: the command exits with STATUS, and has WORDS on standard error.
refuses() {
	local status=0 message
	message=$("${@:3}" 2>&1 >/dev/null) || status=$?
	[[ $status == "$1" && $message == *"$2"* ]] ||
		die "'${*:3}' gave $status and '$message', wanted $1 and '$2'"
}

tools() {
	find "$BIN" -maxdepth 1 -type f -executable -printf '%f\n'
}

options_in() {
	grep -oE -- '--[a-z0-9-]+' | sort -u
}

# documented_options TOOL: those in the tags of its man page's .TP paragraphs.
documented_options() {
	sed -n '/^\.T[PQ]/{n; s/\\-/-/g; p}' "$SOURCE/man/$1.1" | options_in
}

need_mpi() {
	[[ -f $BIN/../lib/walrus-rti/walrus-rti-mpi.so && $(command -v mpirun) ]] || skip "no MPI"
}

# launch RANKS COMMAND...: on this host, over loopback and shared memory. A hang ends with 124.
launch() {
	# Open MPI does not free all its memory.
	LSAN_OPTIONS=detect_leaks=0 timeout 120 mpirun -n "$1" --quiet --allow-run-as-root --oversubscribe \
		--host "localhost:$1" --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none \
		--mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0 "${@:2}"
}

run_tests() {
	local name status=0 scratch
	scratch=$(mktemp -d)
	for name in $(compgen -A function test_); do
		mkdir "$scratch/$name"
		(
			set -Eeuo pipefail
			trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
			cd "$scratch/$name"
			"$name"
		) >"$scratch/log" 2>&1
		case $? in
		0) echo "ok - $name" ;;
		77) echo "ok - $name # SKIP $(tail -n 1 "$scratch/log")" ;;
		*)
			echo "not ok - $name"
			sed 's/^/# /' "$scratch/log"
			status=1
			;;
		esac
	done
	rm -rf "$scratch"
	return $status
}
