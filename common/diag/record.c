#include "diag/record.h"

#include <stdlib.h>

#include "cli/error.h"

struct record record_create(const char *name, const struct flow *flow)
{
	return (struct record){.name = name,
			       .ag = flow_ag(flow),
			       .stratified = is_stratified(flow),
			       .count = flow->frames,
			       .frame = allocate(flow->frames, sizeof(size_t)),
			       .mixing = allocate(flow->frames, sizeof(struct mixing))};
}

void record_free(struct record *record)
{
	free(record->frame);
	free(record->mixing);
}

void require_same_buoyancy(const struct record *record, const struct flow *flow)
{
	if (!agree(flow_ag(flow), record->ag))
		fail("%s has A g = %g, but the first file has %g: they cannot be averaged before "
		     "rti-import --nondimensional",
		     flow->name, flow_ag(flow), record->ag);
}

static void measure_row(struct survey *survey, size_t member, size_t row, double threshold)
{
	const struct flow *flow = member_flow(&survey->ensemble, member);
	const struct frame frame = ensemble_read(&survey->ensemble, member, row);
	struct record *record = &survey->member[member];
	struct level *c = mean_profile(flow, frame.field[FIELD_C]);
	record->frame[row] = survey->mean.frame[row] = frame.index;
	record->mixing[row] = mixing_of_profile(flow, c, frame.time, threshold);
	mixing_average(&survey->mean.mixing[row], &record->mixing[row], member + 1);

	struct energies *energies = survey->energies[member];
	if (energies)
		energies[row] = measure_energies(flow, &frame, c);
	if (energies && row > 0 && !budget_is_recorded(flow))
		budget_integrate(&energies[row].budget, &energies[row - 1].budget,
				 row > 1 ? &energies[row - 2].budget : NULL);
	free(c);
}

struct survey survey_measure(struct texts files, enum measurement what, double threshold,
			     const struct input_options *options)
{
	const unsigned request = what == SURVEY_ENERGY ? READ_VELOCITY : READ_ANY_BOUNDARY;
	struct survey survey = {
		.ensemble = ensemble_open(files, request | READ_UNEVEN | READ_HOLES, options),
		.member = allocate(files.count, sizeof(struct record)),
		.energies = allocate(files.count, sizeof(struct energies *))};
	survey.mean = record_create(survey.ensemble.name, survey.ensemble.flow);
	for (size_t member = 0; member < files.count; member++) {
		const struct flow *flow = member_flow(&survey.ensemble, member);
		require_same_buoyancy(&survey.mean, flow);
		survey.member[member] = record_create(flow->name, flow);
		if (what == SURVEY_ENERGY)
			survey.energies[member] = allocate(flow->frames, sizeof(struct energies));
	}
	for (size_t row = 0; row < survey.mean.count; row++)
		for (size_t member = 0; member < files.count; member++)
			measure_row(&survey, member, row, threshold);
	return survey;
}

void survey_free(struct survey *survey)
{
	for (size_t member = 0; member < survey->ensemble.members; member++) {
		record_free(&survey->member[member]);
		free(survey->energies[member]);
	}
	free(survey->member);
	free(survey->energies);
	record_free(&survey->mean);
	ensemble_close(&survey->ensemble);
}
