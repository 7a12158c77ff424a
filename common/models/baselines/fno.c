/*
 * The Fourier neural operator (Li et al., arXiv:2010.08895) and its Tucker-factorised form
 * (Kossaifi et al., arXiv:2310.00120), with the tensor names of neuraloperator 0.3.0.
 */
#include <math.h>

#include "base/error.h"
#include "models/baselines/baseline.h"
#include "nn/channels_last_layers.h"
#include "nn/spectral.h"

#define BLOCKS "fno_blocks."

struct fno_weights {
	struct linear lifting[2], projection[2];
	struct tensor *biases; /* [layer, channel] */
	struct {
		struct linear skip;
		struct tensor *matrices; /* FNO's; TFNO has their factors instead */
		struct tucker factors;
	} layers[];
};

struct fno {
	struct fourier_basis basis;
	struct mode_matrices matrices[];
};

static int modes_along(const struct config *c, int axis)
{
	return axis == c->ndim - 1 ? c->modes[axis] / 2 + 1 : c->modes[axis];
}

/* Describes a complex tensor [in, out, axes...], whose entries have this standard deviation. */
static struct parameter complex_tensor(const struct config *c, struct extents shape,
				       double deviation)
{
	shape.size[shape.ndim++] = 2;
	return (struct parameter){.shape = shape,
				  .use = OPERAND,
				  .order = c->ndim == 2 ? "43201" : "543201",
				  .initial = {.scale = deviation / sqrt(2), .normal = true}};
}

/* All dimensions shrink alike, until the core and factors have as many entries as the whole. */
static struct extents core_of(struct extents whole)
{
	const double count = (double)extents_count(whole);
	double squares = 0, share = 0;
	for (int i = 0; i < whole.ndim; i++)
		squares += pow((double)whole.size[i], 2);
	for (int bit = 1; bit < 50; bit++) {
		const double more = share + ldexp(1, -bit);
		share = count * pow(more, whole.ndim) + squares * more <= count ? more : share;
	}
	for (int i = 0; i < whole.ndim; i++)
		whole.size[i] = (size_t)fmax(rint(share * (double)whole.size[i]), 1);
	return whole;
}

static struct tucker add_tucker(struct weights *w, int layer, struct extents whole,
				double deviation)
{
	const struct extents core = core_of(whole);
	const double each =
		pow(deviation / sqrt((double)extents_count(core)), 1.0 / (whole.ndim + 1));
	struct tucker t = {.core = add_tensor(w, complex_tensor(w->config, core, each),
					      BLOCKS "convs.weight.%d.core", layer)};
	struct tensor **factors[] = {&t.in, &t.out, &t.axes[0], &t.axes[1], &t.axes[2]};
	for (int i = 0; i < 2 + MIN_OF(w->config->ndim, 3); i++) {
		const struct parameter factor = {
			.shape = {3, {whole.size[i], core.size[i], 2}},
			.use = EXACT,
			.initial = {.scale = each / sqrt(2), .normal = true}};
		*factors[i] =
			add_tensor(w, factor, BLOCKS "convs.weight.%d.factors.factor_%d", layer, i);
	}
	return t;
}

static struct layer_description pointwise(const struct config *c, long in, long out,
					  enum parameter_use bias)
{
	return (struct layer_description){
		{.shape = with_axes(c, 2, (long[]){out, in}, 1), .use = OPERAND}, out, bias};
}

static void *declare(struct weights *w)
{
	const struct config *c = w->config;
	const long fields = baseline_fields(c), hidden = c->hidden;
	const double deviation = 1 / sqrt((double)hidden);
	struct extents matrices = with_axes(c, 2, (long[]){hidden, hidden}, 0);
	for (int axis = 0; axis < c->ndim; axis++)
		matrices.size[2 + axis] = modes_along(c, axis);

	struct fno_weights *own = allocate(1, sizeof *own + c->blocks * sizeof *own->layers);
	own->lifting[0] =
		add_layer(w, pointwise(c, c->frames * fields, c->inner, OPERAND), "lifting.fcs.0");
	own->lifting[1] = add_layer(w, pointwise(c, c->inner, hidden, OPERAND), "lifting.fcs.1");
	own->biases = add_tensor(
		w,
		(struct parameter){.shape = with_axes(c, 2, (long[]){c->blocks, hidden}, 1),
				   .use = EXACT,
				   .initial = {.scale = deviation, .normal = true}},
		BLOCKS "convs.bias");
	for (int i = 0; i < c->blocks; i++) {
		own->layers[i].skip = add_layer(w, pointwise(c, hidden, hidden, UNUSED),
						BLOCKS "fno_skips.%d", i);
		if (c->family == TFNO)
			own->layers[i].factors = add_tucker(w, i, matrices, deviation);
		else
			own->layers[i].matrices =
				add_tensor(w, complex_tensor(c, matrices, deviation),
					   BLOCKS "convs.weight.%d.tensor", i);
	}
	own->projection[0] =
		add_layer(w, pointwise(c, hidden, c->inner, OPERAND), "projection.fcs.0");
	own->projection[1] =
		add_layer(w, pointwise(c, c->inner, fields, EXACT), "projection.fcs.1");
	return own;
}

static void *bind_task(const struct network *network)
{
	const struct config *c = network->weights->config;
	baseline_require(network);
	struct fno *fno = allocate(1, sizeof *fno + c->blocks * sizeof *fno->matrices);
	fno->basis.ndim = c->ndim;
	for (int axis = 0; axis < c->ndim; axis++) {
		fno->basis.cells[axis] = network->task.cells[axis];
		fno->basis.modes[axis] = modes_along(c, axis);
	}
	return fno;
}

static void allocate_basis(const struct network *network)
{
	struct fno *fno = network->state;
	fourier_allocate(&fno->basis, network->tape);
}

static void prepare(const struct network *network)
{
	const struct config *c = network->weights->config;
	const struct fno_weights *w = network->weights->layers;
	struct fno *fno = network->state;
	for (int i = 0; i < c->blocks; i++)
		fno->matrices[i] =
			c->family == TFNO
				? tucker_expand(network->tape, &w->layers[i].factors, c->ndim)
				: (struct mode_matrices){w->layers[i].matrices, .in = c->hidden,
							 .out = c->hidden};
}

static struct tensor *run_layer(const void *context, int layer, struct tensor *x)
{
	const struct network *network = context;
	const struct fno_weights *w = network->weights->layers;
	const struct fno *fno = network->state;
	struct tape *tape = network->tape;
	struct tensor *spectrum =
		mix_modes(tape, fourier_analyse(tape, &fno->basis, x), &fno->matrices[layer]);
	struct linear skip = w->layers[layer].skip;
	skip.bias = row_of(tape, w->biases, layer);
	struct tensor *y = linear(tape, x, skip);
	fourier_synthesise(tape, &fno->basis, spectrum, y);
	return layer < network->weights->config->blocks - 1 ? gelu(tape, y) : y;
}

static struct tensor *forward(const struct network *network, const float *context, int wanted)
{
	const struct fno_weights *w = network->weights->layers;
	struct tape *tape = network->tape;
	const struct tensor *mark = tape->newest;
	(void)wanted;
	struct tensor *x = stack_frames(network, context, 0);
	x = linear(tape, gelu(tape, linear(tape, x, w->lifting[0])), w->lifting[1]);
	for (int layer = 0; layer < network->weights->config->blocks; layer++) {
		tape_release_unless_recording(tape, mark, x);
		x = tape_checkpoint(tape, (struct stage){run_layer, network, layer}, x);
	}
	tape_release_unless_recording(tape, mark, x);
	x = linear_to_float(tape, gelu(tape, linear(tape, x, w->projection[0])), w->projection[1]);
	return unstack_frame(network, context, x, 0);
}

const struct architecture fno_architecture = {
	BASELINE_PROPERTIES, .options = "--inner|--modes", .declare = declare, .bind = bind_task,
	.forward = forward,  .allocate = allocate_basis,   .prepare = prepare,
};
