# shellcheck shell=bash disable=SC2034
# For tests of long training runs: small models, their data, and ways to interrupt and compare them.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

PLANE=$FLOWS/2d/clean.nc VOLUME=$FLOWS/3d/clean.nc
TRAIN=(walrus-train --device cpu --threads 1)
SMALL=(--hidden 16 --heads 2 --blocks 2 --inner 4 --tokens 4)
# Each thing that has a state, or draws numbers.
EVERYTHING=("${SMALL[@]}" --profile-terms --rollout-share 0.6 --drop-path 0.2 --stride 1:2
	--mix "$VOLUME:0.1" --validate "$PLANE" --validate "$PLANE" --validate "$PLANE" "$PLANE")

# interrupt SIGNAL STEP COMMAND...: signals walrus-train, or the last of its ranks, once it has logged
# this step. COMMAND must then fail; its messages go to the file `messages`.
interrupt() {
	local row job target child
	rm -f rows && mkfifo rows
	"${@:3}" --log rows 2>messages &
	job=$! target=$!
	{
		while read -r row && [[ $row != "$2",* ]]; do :; done
		while [[ $3 == launch ]] && child=$(pgrep -n -P "$target"); do target=$child; done
		kill "-$1" "$target"
		cat >/dev/null
	} <rows
	wait "$job" && die "SIG$1 did not stop it"
	rm rows
}

# checksums CHECKPOINT: of all its tensors, and the step and scores that it kept.
checksums() {
	ncdump -h "$1" | grep ':\(crc32\|step\|validation_scores\) ='
}
