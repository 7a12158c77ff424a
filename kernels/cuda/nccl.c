/* The NCCL module: links between GPUs, on a stream of their own beside the back end's. */
#include <nccl.h>

#include "kernels/links.h"
#include "runtime.h"

static ncclComm_t team;
static int rank, ranks;
static cudaStream_t link_stream;
static cudaEvent_t handover;
static bool busy;

static void check(ncclResult_t status, const char *what)
{
	if (status != ncclSuccess)
		cuda_fail("NCCL: %s: %s (NCCL_DEBUG=WARN tells more)", what,
			  ncclGetErrorString(status));
}

static void follow(cudaStream_t later, cudaStream_t earlier)
{
	cuda_check(cudaEventRecord(handover, earlier), "marking a stream");
	cuda_check(cudaStreamWaitEvent(later, handover, 0), "ordering two streams");
}

static void begin_group(void)
{
	follow(link_stream, cuda_stream);
	busy = true;
	check(ncclGroupStart(), "starting a group");
}

static void end_group(void)
{
	check(ncclGroupEnd(), "issuing a group");
}

static void exchange(const struct message *messages, int count)
{
	begin_group();
	for (const struct message *m = messages; m < messages + count; m++)
		check(m->direction == SEND
			      ? ncclSend(m->data, m->bytes, ncclChar, m->peer, team, link_stream)
			      : ncclRecv(m->data, m->bytes, ncclChar, m->peer, team, link_stream),
		      "exchanging");
	end_group();
}

/* NCCL's own scatter and gather need equal shares. */
static bool are_equal(const size_t *edges)
{
	for (int r = 1; r <= ranks; r++)
		if (edges[r] != r * edges[1])
			return false;
	return true;
}

static void sum_scatter(float *values, const size_t *edges)
{
	begin_group();
	if (are_equal(edges))
		check(ncclReduceScatter(values, values + edges[rank], edges[1], ncclFloat, ncclSum,
					team, link_stream),
		      "summing");
	else
		for (int r = 0; r < ranks; r++)
			check(ncclReduce(values + edges[r], values + edges[r],
					 edges[r + 1] - edges[r], ncclFloat, ncclSum, r, team,
					 link_stream),
			      "summing");
	end_group();
}

static void gather_all(void *data, const size_t *edges)
{
	char *bytes = data;
	begin_group();
	if (are_equal(edges))
		check(ncclAllGather(bytes + edges[rank], bytes, edges[1], ncclChar, team,
				    link_stream),
		      "gathering");
	else
		for (int r = 0; r < ranks; r++)
			check(ncclBroadcast(bytes + edges[r], bytes + edges[r],
					    edges[r + 1] - edges[r], ncclChar, r, team,
					    link_stream),
			      "gathering");
	end_group();
}

/* An idle stream is no part of a graph that is being recorded, and must not be waited for. */
static void join(void)
{
	if (busy)
		follow(cuda_stream, link_stream);
	busy = false;
}

/* The module's one export: open_links() with the module loaded. */
void nccl_module_open(struct links *links, struct link_request request);

void nccl_module_open(struct links *links, struct link_request request)
{
	rank = request.rank;
	ranks = request.count;
	ncclUniqueId id = {0};
	if (rank == 0)
		check(ncclGetUniqueId(&id), "naming the job");
	request.broadcast(&id, sizeof id, 0);
	check(ncclCommInitRank(&team, ranks, id, rank), "joining the other GPUs");

	int lowest = 0, highest = 0; /* so that transfers do not queue behind long kernels */
	cuda_check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "asking for priorities");
	cuda_check(cudaStreamCreateWithPriority(&link_stream, cudaStreamNonBlocking, highest),
		   "making a stream");
	cuda_check(cudaEventCreateWithFlags(&handover, cudaEventDisableTiming), "making an event");
	*links = (struct links){exchange, sum_scatter, gather_all, join};
}
