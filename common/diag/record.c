#include "diag/record.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "diag/energy.h"

static struct record measure_file(const char *name, enum measurement what,
				  const struct input_options *options)
{
	unsigned fields = what == MEASURE_ENERGY ? READ_VELOCITY : READ_C_ONLY;
	struct flow_reader *reader =
		flow_open(name, fields | READ_ANY_BOUNDARY | READ_WITH_PROGRESS, options);
	const struct flow *flow = flow_of(reader);
	if (what == MEASURE_MIXING && fabs(flow->stratification) > 0)
		note("%s: is stratified, and h counts its background gradient as mixing",
		     flow->name);

	struct record record = {.name = format_text("%s", flow->name),
				.ag = flow_ag(flow),
				.count = flow->frames,
				.frame = allocate(flow->frames, sizeof *record.frame),
				.mixing = allocate(flow->frames, sizeof *record.mixing),
				.kinetic = allocate(flow->frames, sizeof *record.kinetic),
				.released = allocate(flow->frames, sizeof *record.released)};
	struct frame frame = frame_allocate(flow);
	double initial = 0;
	for (size_t i = 0; flow_read(reader, &frame); i++) {
		record.frame[i] = frame.index;
		if (what == MEASURE_MIXING) {
			record.mixing[i] = measure_mixing(flow, &frame);
		} else {
			double potential = potential_energy(flow, &frame);
			initial = i ? initial : potential;
			record.mixing[i].time = frame.time;
			record.kinetic[i] = kinetic_energy(flow, &frame);
			record.released[i] = initial - potential;
		}
	}
	frame_free(&frame);
	flow_close(reader);
	return record;
}

static void require_alike(const struct record *first, const struct record *other)
{
	const double tolerance = 1e-6; /* a file may hold its times as floats */
	if (other->count != first->count)
		fail("%s has %zu frames, but %s has %zu: they cannot be averaged", other->name,
		     other->count, first->name, first->count);
	if (fabs(other->ag / first->ag - 1) > tolerance)
		fail("%s has A g = %g, but %s has %g: they cannot be averaged", other->name,
		     other->ag, first->name, first->ag);
	for (size_t i = 0; i < first->count; i++) {
		double time = first->mixing[i].time;
		if (fabs(other->mixing[i].time - time) > tolerance * fabs(time))
			fail("%s has frame %zu at %.9g s, but %s at %.9g s: they cannot be "
			     "averaged",
			     other->name, other->frame[i], other->mixing[i].time, first->name,
			     time);
	}
}

struct record record_measure(struct texts files, enum measurement what,
			     const struct input_options *options)
{
	struct record mean = measure_file(files.item[0], what, options);
	for (size_t count = 2; count <= files.count; count++) {
		struct record next = measure_file(files.item[count - 1], what, options);
		require_alike(&mean, &next);
		for (size_t i = 0; i < mean.count; i++) {
			mixing_average(&mean.mixing[i], &next.mixing[i], count);
			mean.kinetic[i] += (next.kinetic[i] - mean.kinetic[i]) / (double)count;
			mean.released[i] += (next.released[i] - mean.released[i]) / (double)count;
		}
		record_free(&next);
	}
	if (files.count > 1) {
		free(mean.name);
		mean.name = format_text("mean of %zu files", files.count);
	}
	return mean;
}

void record_free(struct record *record)
{
	free(record->name);
	free(record->frame);
	free(record->mixing);
	free(record->kinetic);
	free(record->released);
}
