/* Starts each bucket's reduce-scatter from a hook in the backward pass. */
#include "nn/gradient_reduction.h"

#include "base/error.h"
#include "parallel/collectives.h"

static void start_next(struct reduction *r)
{
	const struct bucket *b = &r->buckets->at[r->started++];
	if (bucket_is_used(b, r->part))
		collective_sum_scatter(r->parameters->gradients + b->first, b->edges);
}

/* Buckets start in their own order, which is the same on every rank. */
static void start_complete(void *reduction)
{
	struct reduction *r = reduction;
	while (r->started < r->buckets->count && r->last_layers[r->started] < r->tape->played)
		start_next(r);
	collectives_advance();
}

void reduction_begin(struct reduction *r, struct tape *tape)
{
	r->tape = tape;
	r->started = 0;
	if (tape_is_dry_run(tape)) {
		EACH_PARAMETER (p, r->parameters)
			p->tensor.reached = 0;
	} else {
		tape->after_layer = start_complete;
		tape->watcher = r;
	}
}

static void note_last_layers(struct reduction *r)
{
	r->last_layers = reallocate(r->last_layers, r->buckets->count, sizeof *r->last_layers);
	for (int i = 0; i < r->buckets->count; i++) {
		r->last_layers[i] = 0;
		EACH_PARAMETER (p, r->parameters)
			if (parameter_overlaps(p, r->buckets->at[i].first, r->buckets->at[i].end))
				r->last_layers[i] = MAX_OF(r->last_layers[i], p->tensor.reached);
	}
}

void reduction_end(struct reduction *r)
{
	if (tape_is_dry_run(r->tape)) {
		note_last_layers(r);
		return;
	}
	r->tape->after_layer = NULL;
	while (r->started < r->buckets->count)
		start_next(r);
	collectives_finish();
}
