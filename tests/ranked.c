/* A tool for tests/tools/ranks.sh to launch: checks the collectives, or fails or stops to order. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/device.h"
#include "cli/error.h"
#include "cli/options.h"
#include "cli/output.h"
#include "kernels/lanes/lanes.h"
#include "ranks/collectives.h"
#include "ranks/ranks.h"
#include "ranks/stop.h"

static void expect(double got, double wanted, const char *what)
{
	if (got != wanted)
		fail("%s gave %g, not %g", what, got, wanted);
}

/* Value i starts as (rank + 1) i. Two sums are under way at once. */
static void check_sum(const struct backend *device, size_t count)
{
	const size_t bytes = 2 * count * sizeof(float);
	float *host = allocate(bytes, 1), *values = device_allocate(device, bytes);
	for (size_t i = 0; i < 2 * count; i++)
		host[i] = (float)((ranks.rank + 1) * i);
	size_t *edges = allocate(ranks.count + 1, sizeof *edges);
	for (int rank = 0; rank < ranks.count; rank++)
		edges[rank + 1] = edges[rank] + ranks_share(count, rank).count;
	device->upload(values, host, bytes);
	collective_sum_scatter(values, edges);
	collectives_advance();
	collective_sum_scatter(values + count, edges);
	collectives_finish();
	collective_gather_all(values, edges, sizeof *values);
	collective_gather_all(values + count, edges, sizeof *values);
	collectives_finish();
	device->download(host, values, bytes);
	for (size_t i = 0; i < 2 * count; i++)
		expect(host[i], 0.5 * ranks.count * (ranks.count + 1) * (double)i, "a sum");
	device->release(values);
	free(edges);
	free(host);
}

static void check_ring(const struct backend *device)
{
	const int next = (ranks.rank + 1) % ranks.count;
	int host = ranks.rank, *pair = device_allocate(device, 2 * sizeof host);
	device->upload(pair, &host, sizeof host);
	collective_exchange((struct message[]){{SEND, (ranks.rank + ranks.count - 1) % ranks.count,
						pair, sizeof host},
					       {RECEIVE, next, pair + 1, sizeof host}},
			    2);
	collectives_finish();
	device->download(&host, pair + 1, sizeof host);
	expect(host, next, "a neighbour");
	device->release(pair);
}

static void check_collectives(const struct backend *device)
{
	check_sum(device, 2); /* some shares are empty */
	check_sum(device, 100003);
	check_ring(device);
}

int main(int argc, char **argv)
{
	int failing = -1, signalled = -1;
	/* clang-format off */
	parse_options(argc, argv, &(struct tool){
		.summary = "Exercises the ranks.", .example = "ranked", .scales = true,
		.flags = (struct flag[]){
		OPT_INTEGER("fail", &failing, 0, 99, "RANK", "this rank fails"),
		OPT_INTEGER("signal", &signalled, 0, 99, "RANK", "this rank gets SIGTERM in step 3"),
		OPT_OUTPUT, OPT_END}});
	/* clang-format on */
	struct output *output = ranks.rank ? NULL : output_begin(shared.output);
	stop_catch_signals();
	for (int step = 0; step < 9; step++) {
		if (step == 3 && ranks.rank == failing)
			fail("told to fail");
		if (step == 3 && ranks.rank == signalled)
			raise(SIGTERM);
		if (stop_requested())
			fail("%s in step %d", stop_cause(), step);
	}

	check_collectives(device_open(DEVICE_AUTO));
	struct backend lanes;
	if (open_lanes(&lanes, fail))
		fail("no lanes");
	collectives_open(&lanes, false);
	check_collectives(&lanes);

	double sums[] = {(double)collectives_bytes_sent(), shared.threads};
	ranks_sum(sums, 2);
	if (output) {
		char line[100];
		output_write(output, line,
			     snprintf(line, sizeof line, "ranks,bytes,threads\n%d,%.0f,%.0f\n",
				      ranks.count, sums[0], sums[1]));
		output_commit(output);
	}
	return 0;
}
