#!/usr/bin/env bash
# One job owns an output, and a numbered set is replaced as a whole.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
export OMP_NUM_THREADS=1 GOMP_SPINCOUNT=0
flow=$FLOWS/2d/clean.nc

volume() {
	rti-gen-ic --quiet --grid 8x8x8 --k0 2 --seed "$1" -o "v$1.nc"
}

# seeds FILE...: the distinct seeds in their histories.
seeds() {
	for file; do ncdump -h "$file"; done | grep -o -- '--seed [0-9]*' | sort -u | xargs
}

# hold OUTPUT: starts a job that waits for input in the midst of that output, as process $holder.
hold() {
	rti-slice --quiet "$flow" >stream
	rm -f feed && mkfifo feed
	rti-slice -o "$1" feed 2>held.log &
	holder=$!
	exec {feed}>feed
	head -c 50000 stream >&"$feed"
	until [[ $(find . -name ".*-$holder.*") ]]; do sleep 0.01; done
}

release() {
	tail -c +50001 stream >&"$feed"
	exec {feed}>&-
	wait $holder
}

test_a_second_job_on_an_output_is_refused() {
	hold out.nc
	ln -s out.nc link.nc
	refuses 1 "out.nc: another job is writing it (process $holder" rti-alpha -o out.nc "$flow"
	refuses 1 "another job" rti-dns --until 2 -o link.nc "$flow"
	release
	equal "$(values time out.nc)" "$(values time stream)"
	equal "$(find . -name '.?*')" ""

	hold 's/%d.nc'
	refuses 1 "s/%d.nc: another job" rti-slice -o 's/%d.nc' "$flow"
	release
}

test_a_killed_job_does_not_block_the_next() {
	hold out.nc
	kill -KILL $holder
	wait $holder || true
	rti-slice --quiet -o out.nc "$flow"
	equal "$(find . -name '.?*')" ""
}

test_a_job_on_another_machine_is_known_by_its_heartbeat() {
	local lock=.out.nc.walrus-rti-lock
	hold out.nc
	# Written in place, the file still gets the holder's heartbeat.
	printf '7 elsewhere 1 node9' >$lock
	refuses 1 "(process 7 on node9)" rti-slice -o out.nc "$flow"
	release && die "it kept a lock that is another's"
	grep -q "taken it over" held.log
	touch -d '1 hour ago' $lock
	rti-slice --quiet -o out.nc "$flow"
	[[ ! -e $lock ]]
}

test_a_shorter_set_replaces_a_longer_one_and_nothing_else() {
	volume 1 && volume 2
	rti-slice --count 8 -o 'deep/s/%02d.nc' v1.nc
	rti-slice --count 2 -o 'deep/s/0%02d.nc' v1.nc
	rti-slice --y 0 -o deep/s/09.nc v1.nc
	echo mine >deep/s/06.nc
	rti-slice --count 3 -o 'deep/s/%02d.nc' v2.nc
	equal "$(cd deep/s && echo *)" "00.nc 000.nc 001.nc 01.nc 02.nc 06.nc 09.nc"
	equal "$(seeds deep/s/0[0-2].nc)" "--seed 2"

	rti-slice --count 3 -o 'plane%d/flow.nc' v1.nc
	rti-slice --count 2 -o 'plane%d/flow.nc' v2.nc
	equal "$(echo plane*/*)" "plane0/flow.nc plane1/flow.nc"
}

test_a_set_stays_whole_when_its_replacement_is_refused() {
	volume 1 && volume 2
	rti-slice --count 4 -o 's/%d.nc' v1.nc
	refuses 2 "s/3.nc is both an input and an output" rti-slice -o 's/%d.nc' s/3.nc
	rti-slice v2.nc | head -c -7000 >cut.nc || true
	refuses 1 "standard input" rti-slice --count 2 -o 's/%d.nc' < <(cat cut.nc)
	equal "$(echo s/*) $(seeds s/*)" "s/0.nc s/1.nc s/2.nc s/3.nc --seed 1"
	mkdir copy && cp s/*.nc copy
	refuses 1 "copy/2.nc: would be left among the new files" rti-slice --count 2 -o 'copy/%d.nc' v2.nc
	rti-slice --count 4 -o 'copy/%d.nc' v2.nc
}

run_tests
