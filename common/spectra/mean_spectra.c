#include "spectra/mean_spectra.h"

#include <stdlib.h>

#include "base/error.h"

static void require_same_bins(const struct spectra *s, size_t member)
{
	const struct flow *flow = member_flow(&s->ensemble, member), *first = s->ensemble.flow;
	for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
		require_same_axis(flow, first, axis, s->ensemble.to_first[member].length);
	if (analyser_bins(s->analyser[member]).count != s->bins.count)
		fail("%s and %s differ in the size of their boxes", flow->name, first->name);
}

struct spectra spectra_open(struct texts files, enum binning binning, unsigned request,
			    const struct input_options *options)
{
	request |= READ_C_IF_ANY | READ_VELOCITY_IF_ANY | READ_UNEVEN;
	struct spectra s = {.ensemble = ensemble_open(files, request, options),
			    .binning = binning,
			    .analyser = allocate(files.count, sizeof(struct analyser *))};
	for (size_t member = 0; member < files.count; member++) {
		const struct flow *flow = member_flow(&s.ensemble, member);
		s.analyser[member] = analyser_create(flow, binning);
		s.bins = analyser_bins(s.analyser[0]);
		require_same_bins(&s, member);
	}
	s.size = SPECTRA * s.bins.count;
	s.value = allocate(s.size, sizeof *s.value);
	return s;
}

void spectra_close(struct spectra *spectra)
{
	for (size_t member = 0; member < spectra->ensemble.members; member++)
		analyser_free(spectra->analyser[member]);
	free(spectra->analyser);
	free(spectra->value);
	ensemble_close(&spectra->ensemble);
}

/* In the first member's units. A correlation has none. */
static void analyse_member(void *context, size_t member, const struct frame *frame, double *values)
{
	const struct spectra *s = context;
	const struct similarity to_first = s->ensemble.to_first[member];
	const double speed = s->binning == IN_SHELLS ? to_first.length / to_first.time : 1;
	analyse_frame(s->analyser[member], frame, values);
	for (size_t i = FIELD_U * s->bins.count; i < s->size; i++)
		values[i] *= speed * speed;
}

static void read_mean(struct spectra *s, size_t first, size_t end)
{
	struct running_mean *sum = allocate(s->size, sizeof *sum);
	for (size_t position = first; position < end; position++)
		for (size_t member = 0; member < s->ensemble.members; member++) {
			ensemble_measure(&s->ensemble, member, position,
					 (struct frame_measure){analyse_member, s, s->size},
					 s->value);
			for (size_t i = 0; i < s->size; i++)
				running_mean_add(&sum[i], s->value[i]);
		}
	for (size_t i = 0; i < s->size; i++)
		s->value[i] = running_mean_value(sum[i]);
	free(sum);
}

void spectra_read(struct spectra *spectra, size_t position)
{
	read_mean(spectra, position, position + 1);
}

void spectra_read_average(struct spectra *spectra)
{
	read_mean(spectra, 0, spectra->ensemble.frames);
}

static void require_comparable(const struct spectra *a, const struct spectra *b,
			       const struct band_score *bands, size_t count)
{
	const struct flow *flow = a->ensemble.flow, *other = b->ensemble.flow;
	if (fabs(a->bins.step / b->bins.step - 1) > 1e-3)
		fail("%s is %g m long, but %s is %g m: their shells differ", flow->name,
		     2 * M_PI / a->bins.step, other->name, 2 * M_PI / b->bins.step);
	if (flow_is_plane(flow) != flow_is_plane(other))
		fail("of %s and %s only one is a plane: their spectra differ in kind", flow->name,
		     other->name);
	if (a->bins.nyquist != b->bins.nyquist)
		note("%s and %s differ in resolution, and block means lower the higher shells",
		     flow->name, other->name);
	const struct spectra *coarser = a->bins.count < b->bins.count ? a : b;
	for (size_t band = 0; band < count; band++)
		if ((size_t)bands[band].shells.last > coarser->bins.count)
			fail("%s: --band reaches shell %ld, but the last is %zu",
			     coarser->ensemble.flow->name, bands[band].shells.last,
			     coarser->bins.count);
}

size_t score_bands(struct spectra *spectra, struct spectra *reference, struct band_score *bands,
		   size_t count)
{
	require_comparable(spectra, reference, bands, count);
	size_t pairs = 0;
	for (size_t position = 0; position < spectra->ensemble.frames; position++) {
		spectra_read(spectra, position);
		const long match =
			position_at(reference->ensemble.reader[0], spectra->ensemble.frame.time) -
			(long)reference->ensemble.first;
		if (match < 0 || (size_t)match >= reference->ensemble.frames)
			continue;
		spectra_read(reference, (size_t)match);
		pairs++;
		for (size_t band = 0; band < count; band++)
			for (int s = 0; s < SPECTRA; s++)
				running_mean_add(
					&bands[band].error[s],
					band_error(spectra->value + s * spectra->bins.count,
						   reference->value + s * reference->bins.count,
						   bands[band].shells));
	}
	report_pairs(pairs, spectra->ensemble.frames - pairs, spectra->ensemble.flow,
		     reference->ensemble.reader[0]);
	return pairs;
}
