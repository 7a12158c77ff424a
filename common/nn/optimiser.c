#include "nn/optimiser.h"

#include <math.h>

#include "nn/layers.h"

#define BETA1 0.9F
#define BETA2 0.999F

static void update(const struct optimiser *o, long first, long end, void *rounded)
{
	if (first < end)
		o->tape->device->adamw(
			(struct adamw){.rows = (end - first) / PARAMETER_ROW,
				       .width = PARAMETER_ROW,
				       .weights = o->parameters->values + first,
				       .first = o->first + first,
				       .second = o->second + first,
				       .rounded = rounded,
				       .gradient = o->parameters->gradients + first,
				       .norm_squared = o->norm_squared,
				       .step = o->step + (first >= o->parameters->part_end[0]),
				       .beta1 = BETA1,
				       .beta2 = BETA2,
				       .epsilon = 1e-10F,
				       .clip = (float)o->clip});
}

static void issue_step(void *context)
{
	const struct optimiser *o = context;
	const struct parameters *p = o->parameters;
	dot(o->tape, p->gradients, p->gradients, p->learned_count / PARAMETER_ROW, PARAMETER_ROW,
	    (struct gradient){.data = o->norm_squared});
	update(o, 0, p->operand_count, p->rounded);
	update(o, p->operand_count, p->part_end[0], NULL);
	if (o->part)
		update(o, p->part_end[o->part - 1], p->part_end[o->part], NULL);
}

void optimiser_place(struct optimiser *o, struct tape *tape, const struct parameters *parameters)
{
	const long count = parameters->learned_count;
	o->tape = tape;
	o->parameters = parameters;
	o->first = tape_floats(tape, 2 * count);
	o->second = o->first + count;
	tape_clear(tape, o->first, 2 * count * sizeof(float));
	o->norm_squared = tape_floats(tape, 1);
	o->step = tape_bytes(tape, 2 * sizeof *o->step);
	for (int part = 0; part < PARAMETER_PARTS; part++) {
		o->steps[part] = 0;
		o->routines[part] = (struct routine){.issue = issue_step, .context = o};
	}
}

void optimiser_forget(struct optimiser *o)
{
	for (int part = 0; part < PARAMETER_PARTS; part++)
		o->tape->device->forget(&o->routines[part]);
}

static struct adamw_step step_after(const struct optimiser *o, double rate, long steps)
{
	return (struct adamw_step){.decay = (float)(1 - rate * o->weight_decay),
				   .rate = (float)(rate / (1 - pow(BETA1, (double)steps))),
				   .second_correction =
					   (float)(1 / sqrt(1 - pow(BETA2, (double)steps)))};
}

void optimiser_prepare(struct optimiser *o, double rate, int part)
{
	o->part = part;
	o->steps[0]++;
	o->steps[part] += part > 0;
	const struct adamw_step steps[] = {step_after(o, rate, o->steps[0]),
					   step_after(o, rate, o->steps[part])};
	o->tape->device->upload(o->step, steps, sizeof steps);
}

void optimiser_step(struct optimiser *o)
{
	o->tape->device->run(&o->routines[o->part]);
}

double optimiser_norm(const struct optimiser *o)
{
	float squared = 0;
	o->tape->device->download(&squared, o->norm_squared, sizeof squared);
	return sqrtf(squared);
}

static double inverse_root(int epochs)
{
	return 1 / (1 + sqrt(epochs + 128) - sqrt(128));
}

double inverse_root_schedule(struct epochs e, int epoch)
{
	const int cooling = e.count - e.cool_down;
	if (epoch < e.warm_up)
		return e.start + (1 - e.start) * epoch / e.warm_up;
	if (epoch <= cooling)
		return inverse_root(epoch - e.warm_up);
	return (1 - sqrt((epoch - cooling - 1.0) / e.cool_down)) * inverse_root(cooling);
}

double cosine_schedule(long step, long steps)
{
	const double warmed = fmin(1, ((double)step + 1) / (0.02 * (double)steps));
	return warmed * (1 + cos(M_PI * (double)step / (double)steps)) / 2;
}
