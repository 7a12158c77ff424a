#include "train/backprop.h"

#include <stdlib.h>

#include "parallel/collectives.h"
#include "parallel/device.h"

/* Lays a batch out at `memory`, unless that is NULL, and returns its size in bytes. */
static size_t lay_out(const struct backprop *b, struct batch *batch, float *memory)
{
	const struct task *task = &b->network->task;
	const long targets = (task->context + 1) * task_frame(task);
	const long starts = targets + b->loss.target_count;
	const long shares = starts + task->context * task_series(task);
	if (memory)
		*batch = (struct batch){.frames = memory,
					.targets = memory + targets,
					.noise_starts = (int *)(memory + starts),
					.noise_shares = memory + shares};
	return (shares + task->samples) * sizeof(float);
}

/* The noise is a random walk over the frames. Its scale is the context's last change, or with one
 * frame the change to the target. */
static const float *noisy_context(const struct backprop *b)
{
	struct tape *tape = b->network->tape;
	const struct task *task = &b->network->task;
	const float *clean = b->uploaded.frames;
	const float *latest = clean + MAX_OF(task->context - 1, 1) * task_frame(task);
	float *noisy = tape_floats(tape, task->context * task_frame(task));
	float *change = tape_floats(tape, task_series(task));
	measure_rms(task, tape, 1, latest, latest - task_frame(task), change);
	tape->device->add_noise((struct add_noise){.size = task_size(task, task->context),
						   .clean = clean,
						   .share = b->uploaded.noise_shares,
						   .change = change,
						   .live = task->live,
						   .normals = b->normals,
						   .starts = b->uploaded.noise_starts,
						   .noisy = noisy});
	return noisy;
}

static void compute_gradient(const struct backprop *b)
{
	struct network *network = b->network;
	tape_start(network->tape);
	const float *context = b->normals ? noisy_context(b) : b->uploaded.frames;
	network_prepare(network);
	struct tensor *output =
		network_forward(network, context, task_scored_frames(&network->task));
	loss_evaluate(&b->loss, network->tape, &b->uploaded, context, output);
	tape_backward(network->tape);
}

static void issue(void *backprop)
{
	struct backprop *b = backprop;
	struct tape *tape = b->network->tape;
	const struct parameters *all = &b->network->weights->all;
	if (b->flags & SUMS_OVER_RANKS)
		reduction_begin(&b->reduction, tape);
	if (b->flags & WITHOUT_SAMPLES) {
		tape_clear(tape, all->gradients, all->learned_count * sizeof(float));
	} else {
		if (!(b->flags & ACCUMULATES))
			parameters_clear_gradients(all, tape);
		compute_gradient(b);
	}
	if (b->flags & SUMS_OVER_RANKS)
		reduction_end(&b->reduction);
}

void backprop_allocate(struct backprop *b, struct tape *tape)
{
	const size_t bytes = lay_out(b, NULL, NULL);
	network_allocate(b->network, tape);
	lay_out(b, &b->uploaded, tape_bytes(tape, bytes));
	if (!tape_is_dry_run(tape))
		lay_out(b, &b->batch, staging_allocate(tape->device, bytes));
	if (b->noise.normals)
		b->normals = tape_constant(tape, b->noise.normals, b->noise.count * sizeof(float));
	loss_allocate(&b->loss, tape);
	for (int i = 0; i < BACKPROP_VARIANTS; i++)
		b->routines[i] = (struct routine){.issue = issue, .context = b};
}

void backprop_free(struct backprop *b)
{
	const struct backend *device = b->network->tape->device;
	for (int i = 0; i < BACKPROP_VARIANTS; i++)
		device->forget(&b->routines[i]);
	device->release_staging(b->batch.frames);
	free(b->reduction.last_layers);
	loss_free(&b->loss);
	network_free(b->network);
}

void forward_loss_backward(struct backprop *b, unsigned flags)
{
	const struct backend *device = b->network->tape->device;
	device->upload(b->uploaded.frames, b->batch.frames, lay_out(b, NULL, NULL));
	network_upload_masks(b->network);
	b->uploaded.of_rollouts = b->batch.of_rollouts;
	b->flags = flags | (b->batch.of_rollouts ? OF_ROLLOUTS : 0);
	if (b->loss.uses_host)
		issue(b);
	else if (flags & SUMS_OVER_RANKS)
		run_with_collectives(device, &b->routines[b->flags]);
	else
		device->run(&b->routines[b->flags]);
}
