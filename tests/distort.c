/* Writes a flow's c again as a camera or a model might give it, for the tests of alpha. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "cli/shared_options.h"
#include "io/flow/flow.h"

int main(int argc, char **argv)
{
	double light = 0, heavy = 1, drift = 0, noise = 0, metre = 1, second = 1, delay = 0;
	int seed = 1;
	const struct flag flags[] = {
		OPT_REAL("light", &light, -1e6, 1e6, "C", "value of the light fluid"),
		OPT_REAL("heavy", &heavy, -1e6, 1e6, "C", "value of the heavy fluid"),
		OPT_REAL("drift", &drift, -1, 1, "C", "how far both move inwards by the end"),
		OPT_REAL("noise", &noise, 0, 1, "C", "rms of the white noise that is added"),
		OPT_REAL("metre", &metre, 1e-6, 1e6, "F", "factor for every length"),
		OPT_REAL("second", &second, 1e-6, 1e6, "F", "factor for every time"),
		OPT_REAL("delay", &delay, -1e6, 1e6, "T", "time to add to the clock"),
		OPT_INTEGER("seed", &seed, 1, INT_MAX, "N", "seed of the noise"),
		OPT_OUTPUT,
		OPT_END};
	const struct texts files = parse_options(argc, argv,
						 &(struct tool){.summary = "",
								.example = "",
								.operands = "[FILE]",
								.max_operands = 1,
								.flags = flags});
	struct flow_reader *reader = flow_open(files.item[0], READ_C_ONLY, NULL);
	struct flow flow = flow_copy(flow_of(reader));
	attribute_set_number(&flow.attributes, "midplane", flow_midplane(&flow) * metre);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		flow.cell[axis] *= metre, flow.origin[axis] *= metre;
	flow.height *= metre;
	flow.gravity *= metre / (second * second);
	flow.viscosity *= metre * metre / second;
	flow.diffusivity *= metre * metre / second;

	gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
	gsl_rng_set(random, (unsigned long)seed);
	struct flow_writer *writer = flow_create(shared.output, &flow, false);
	struct frame frame = frame_allocate(&flow);
	while (flow_read(reader, &frame)) {
		const double moved = drift * (double)frame.index / (double)(flow.frames - 1);
		for (float *c = frame.field[FIELD_C]; c < frame.field[FIELD_C] + flow_cells(&flow);
		     c++) {
			const double error = noise ? gsl_ran_gaussian_ziggurat(random, noise) : 0;
			*c = (float)(light +
				     (heavy - light) * (moved + (1 - 2 * moved) * *c + error));
		}
		frame.time = frame.time * second + delay;
		flow_write(writer, &frame);
	}
	flow_finish(writer);
	flow_close(reader);
	frame_free(&frame);
	flow_free(&flow);
	gsl_rng_free(random);
	return 0;
}
