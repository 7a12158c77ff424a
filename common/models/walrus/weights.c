#include "models/walrus/weights.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"

#define SHAPE(...) ((struct extents){sizeof((long[]){__VA_ARGS__}) / sizeof(long), {__VA_ARGS__}})
#define CUBE(rows, columns, side) SHAPE(rows, columns, side, side, side)

static const struct initial ones = {.offset = 1}, zeros = {0};

/* The part of the model being declared. */
struct section {
	struct parameters *set;
	char *prefix;
	enum parameter_use use; /* of all but the linear maps */
	bool frozen;
	int lora_rank, part;
};

static struct parameter *add(struct section s, const char *layer, const char *part,
			     struct parameter description)
{
	description.name = format_text("%s%s%s", s.prefix, layer, part);
	description.frozen |= s.frozen;
	description.part = s.part;
	return parameters_add(s.set, description);
}

static struct tensor *add_exact(struct section s, const char *name, struct extents shape,
				struct initial initial)
{
	return &add(s, name, "",
		    (struct parameter){.shape = shape, .use = s.use, .initial = initial})
			->tensor;
}

/* Draws uniformly within gain / sqrt(fan-in). The fan-in is all but the first dimension. */
static struct initial by_fan_in(struct extents weight, double gain)
{
	return (struct initial){
		.scale = gain * sqrt((double)weight.size[0] / (double)extents_count(weight))};
}

static struct tensor *add_kernel(struct section s, const char *name, struct extents shape)
{
	return add_exact(s, name, shape, by_fan_in(shape, 1));
}

static struct tensor *add_by_field(struct section s, const char *name, struct extents shape,
				   struct extents kernel)
{
	struct tensor *tensor = add_exact(s, name, shape, by_fan_in(kernel, 1));
	s.set->last->by_field = true;
	return tensor;
}

/* A branch's last map starts near zero, so that each block starts as the identity. */
enum role { ENTRY_MAP, EXIT_MAP };

static struct parameter *add_matrix(struct section s, const char *name, struct extents shape,
				    enum role role, struct parameter *beside)
{
	const struct initial initial = by_fan_in(shape, role == EXIT_MAP ? 1e-6 * sqrt(1.2) : 1);
	return add(s, name, ".weight",
		   (struct parameter){.shape = shape,
				      .use = OPERAND,
				      .frozen = s.lora_rank > 0,
				      .initial = initial,
				      .beside = beside});
}

static struct linear add_linear(struct section s, const char *name, struct extents shape,
				enum role role, struct parameter *beside)
{
	struct parameter *weight = add_matrix(s, name, shape, role, beside);
	const struct parameter bias = {.shape = SHAPE(shape.size[0]),
				       .use = OPERAND,
				       .initial = by_fan_in(shape, role == EXIT_MAP ? 1e-6 : 1)};
	struct parameter *whole = beside ? beside : weight;
	struct linear map = {.weight = &whole->tensor,
			     .bias = &add(s, name, ".bias", bias)->tensor};
	if (s.lora_rank && !s.frozen) { /* LoRA (Hu et al., 2021) starts at zero. */
		struct parameter adapter = {.shape = SHAPE(whole->rows, s.lora_rank),
					    .use = OPERAND,
					    .is_adapter = true};
		whole->up = add(s, name, ".up", adapter);
		adapter.shape = SHAPE(s.lora_rank, whole->tensor.width);
		adapter.initial = by_fan_in(adapter.shape, 1);
		whole->down = add(s, name, ".down", adapter);
		map.up = &whole->up->tensor;
		map.down = &whole->down->tensor;
	}
	return map;
}

static struct head_norms add_head_norms(struct section s, const struct config *c,
					const char *queries, const char *keys)
{
	const long width = c->hidden / c->heads;
	struct parameter gain = {.shape = SHAPE(width), .use = EXACT, .initial = ones};
	struct parameter bias = {.shape = SHAPE(width), .use = EXACT, .initial = zeros};
	gain.beside = add(s, queries, ".weight", gain);
	bias.beside = add(s, queries, ".bias", bias);
	add(s, keys, ".weight", gain);
	add(s, keys, ".bias", bias);
	return (struct head_norms){&gain.beside->tensor, &bias.beside->tensor, c->heads, width};
}

static void add_frequencies(struct section s, const struct config *c, struct tensor *frequencies[3])
{
	const int count = c->hidden / c->heads / 8;
	const struct parameter description = {
		.shape = SHAPE(count),
		.use = EXACT,
		.frozen = c->rope == FIXED_ROPE,
		.initial = {.offset = M_PI, .slope = 127 * M_PI / MAX_OF(count - 1, 1)}};
	for (int axis = 0; axis < 3; axis++) {
		const char own[] = {'.', (char)('0' + axis), '\0'};
		if (c->rope == LEARNED_PER_AXIS)
			frequencies[axis] = &add(s, "rotary_emb.freqs", own, description)->tensor;
		else
			frequencies[axis] =
				axis ? frequencies[0]
				     : &add(s, "rotary_emb.freqs", "", description)->tensor;
	}
}

static void add_block(struct weights *w, int number, struct block_weights *b)
{
	const struct config *c = w->config;
	const size_t hidden = c->hidden;

	struct section s = {.set = &w->all,
			    .prefix = format_text("blocks.%d.space_mixing.", number),
			    .use = EXACT,
			    .frozen = number < w->finetuning.frozen_blocks,
			    .lora_rank = w->finetuning.lora_rank};
	b->space.norm = add_exact(s, "norm1.weight", SHAPE(hidden), ones);
	b->space.in =
		add_linear(s, "fused_ff_qkv", SHAPE(c->mlp + 3 * hidden, hidden), ENTRY_MAP, NULL);
	/* The output maps of attention and of the feed-forward branch make one matmul. */
	struct parameter *exit = add_matrix(s, "attn_out", SHAPE(hidden, hidden), EXIT_MAP, NULL);
	b->space.out = add_linear(s, "ff_out", SHAPE(hidden, c->mlp / 2), EXIT_MAP, exit);
	b->space_attention.norms = add_head_norms(s, c, "q_norm", "k_norm");
	add_frequencies(s, c, b->space_attention.frequencies);
	free(s.prefix);

	s.prefix = format_text("blocks.%d.time_mixing.", number);
	b->time.norm = add_exact(s, "norm1.weight", SHAPE(hidden), ones);
	b->time.in = add_linear(s, "input_head", CUBE(3 * hidden, hidden, 1), ENTRY_MAP, NULL);
	b->time.out = add_linear(s, "output_head", CUBE(hidden, hidden, 1), EXIT_MAP, NULL);
	b->time_attention.norms = add_head_norms(s, c, "qnorm", "knorm");
	b->time_attention.lag_bias = add_exact(s, "rel_pos_bias.relative_attention_bias.weight",
					       SHAPE(LAG_BUCKETS, c->heads),
					       (struct initial){.scale = 1, .normal = true});
	free(s.prefix);
}

static struct encoder_decoder add_encoder_decoder(struct weights *w, int ndim)
{
	const enum parameter_use use = w->ndim == ndim || w->ndim == ANY_NDIM ? EXACT : UNUSED;
	const struct config *c = w->config;
	const struct extents outer = CUBE(c->inner, field_count(c), OUTER_KERNEL);
	const struct extents inner = CUBE(c->hidden, c->inner, INNER_KERNEL);
	struct encoder_decoder ends;

	struct section s = {&w->all, format_text("embed.%d.", ndim), use,
			    .frozen = w->finetuning.frozen_blocks > 0, .part = weights_part(ndim)};
	ends.encoder.outer = add_by_field(s, "proj1.weight", outer, outer);
	ends.encoder.outer_norm = add_exact(s, "norm1.weight", SHAPE(c->inner), ones);
	ends.encoder.inner = add_kernel(s, "proj2.weight", inner);
	ends.encoder.inner_norm = add_exact(s, "norm2.weight", SHAPE(c->hidden), ones);
	free(s.prefix);

	s = (struct section){&w->all, format_text("debed.%d.", ndim), .use = use, .part = s.part};
	ends.decoder.inner = add_kernel(s, "proj1.weight", inner);
	ends.decoder.inner_norm = add_exact(s, "norm1.weight", SHAPE(c->inner), ones);
	ends.decoder.outer = add_by_field(s, "proj2.weight", outer, outer);
	ends.decoder.bias = add_by_field(s, "proj2.bias", SHAPE(field_count(c)), outer);
	free(s.prefix);
	return ends;
}

void *walrus_declare(struct weights *w)
{
	const struct config *config = w->config;
	struct walrus_weights *own =
		allocate(1, sizeof *own + config->blocks * sizeof *own->blocks);
	const struct section top = {&w->all, "", EXACT, .frozen = w->finetuning.frozen_blocks > 0};
	const int *grid = config->position_grid;
	own->field_gain = add_exact(top, "encoder_dummy", SHAPE(1), ones);
	for (int ndim = 2; ndim <= 3; ndim++)
		own->ends[ndim - 2] = add_encoder_decoder(w, ndim);
	for (int number = 0; number < config->blocks; number++)
		add_block(w, number, &own->blocks[number]);
	if (grid[0])
		own->positions = add_exact(top, "ape",
					   SHAPE(1, 1, config->hidden, grid[0], grid[1], grid[2]),
					   (struct initial){.scale = 0.005, .normal = true});
	return own;
}
