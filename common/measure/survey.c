#include "measure/survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "measure/growth.h"

static struct member *latest_member(const struct survey *survey)
{
	return &survey->member[survey->members - 1];
}

static void open_member(struct survey *survey)
{
	const unsigned request =
		READ_UNEVEN | READ_HOLES | READ_WITH_PROGRESS |
		(survey->options.energies ? READ_VELOCITY
					  : READ_VELOCITY_IF_PLAIN | READ_ANY_BOUNDARY);
	survey->reader =
		flow_open(survey->files.item[survey->members++], request, survey->options.input);
	const struct flow *flow = flow_of(survey->reader);
	struct member *member = latest_member(survey);
	member->flow = flow_copy(flow);
	flow_keep_scalars(&member->flow, flow);
	member->flow.name = member->name = format_text("%s", flow->name);
	member->record = record_create(member->name, flow);
	member->to_first = require_repeat(flow, &survey->member->flow);
	if (survey->options.energies)
		member->record.energies = allocate(flow->frames, sizeof(struct energies));
	survey->frame = frame_allocate(flow);
	survey->measured = 0;
	survey->gauge = mixing_gauge(&member->flow, survey->options.threshold);
	survey->gravity = (struct gravity_check){0};
}

/* The reader scales c wherever the first frame shows both fluids. This is for the other cases. */
static void require_concentration(const struct flow *flow, const struct level *c)
{
	for (size_t z = 0; z < flow->n[AXIS_Z] && !is_stratified(flow); z++)
		if (c[z].mean < -0.5 || c[z].mean > 1.5)
			fail("%s: c averages %g in a level of the first frame, but must run from 0 "
			     "to "
			     "1; give its values in the two fluids with --pure LIGHT:HEAVY",
			     flow->name, c[z].mean);
}

static void measure_frame(struct survey *survey)
{
	const struct flow *flow = &latest_member(survey)->flow;
	struct record *record = &latest_member(survey)->record;
	const size_t row = survey->measured++;
	const bool sampled =
		has_velocity(flow) &&
		gravity_check_wants(&survey->gravity, row ? &record->mixing[row - 1] : NULL);
	struct frame frame = {.field[FIELD_C] = survey->frame.field[FIELD_C]};
	if (sampled || record->energies)
		frame = survey->frame;
	flow_read(survey->reader, &frame);

	struct profiles c = strip_profiles(flow, frame.field[FIELD_C]);
	if (row == 0)
		require_concentration(flow, c.whole);
	record->frame[row] = frame.index;
	record->mixing[row] = gauge_mixing(&survey->gauge, &c, frame.time);
	if (row == 0 && fluids_are_uneven(&survey->gauge, record->mixing)) {
		survey->mean.has_uneven_fluids = true;
		note("%s: the pure fluids change with height in the first frame, which biases h",
		     flow->name);
	}
	if (sampled)
		gravity_check_add(&survey->gravity, flow, &frame, &record->mixing[row]);
	struct energies *energies = record->energies;
	if (energies)
		energies[row] = measure_energies(flow, &frame, c.whole);
	if (energies && row > 0 && !budget_is_recorded(flow))
		budget_integrate(&energies[row].budget, &energies[row - 1].budget,
				 row > 1 ? &energies[row - 2].budget : NULL);
	profiles_free(&c);

	if (survey->measured == record->count) {
		gravity_check_report(&survey->gravity, flow);
		frame_free(&survey->frame);
		flow_close(survey->reader);
		survey->reader = NULL;
	}
}

/* Brings a member's mixing to the first's units and clock. */
static void align_with_first(struct member *member, const struct record *first)
{
	struct record *record = &member->record;
	for (size_t i = 0; i < record->count; i++) {
		record->mixing[i].time *= member->to_first.time;
		mixing_scale(&record->mixing[i], member->to_first.length);
	}
	record->ag = first->ag;
	const double lag = find_lag(record, first);
	for (size_t i = 0; i < record->count; i++)
		record->mixing[i].time += lag;
	if (lag != 0)
		note("%s: its clock is moved by %.4g s, so that its layer grows in step with that "
		     "of %s",
		     member->name, lag / member->to_first.time, first->name);
}

/* Narrows a window of the first record to the times that another has too. */
static void share_times(const struct record *first, const struct record *other, struct window *rows)
{
	double *times = record_times(other);
	size_t end = rows->last + 1;
	while (rows->first < end &&
	       !find_instant(times, other->count, first->mixing[rows->first].time).within)
		rows->first++;
	while (rows->first < end &&
	       !find_instant(times, other->count, first->mixing[end - 1].time).within)
		end--;
	free(times);
	if (rows->first == end)
		fail_without_common_times(other->name);
	rows->last = end - 1;
}

static void resample_member(struct member *member, const struct record *mean)
{
	struct record own = member->record, *record = &member->record;
	double *times = record_times(&own);
	*record = record_create(own.name, &member->flow);
	record->ag = own.ag;
	record->count = mean->count;
	record->mixing = reallocate(record->mixing, mean->count, sizeof *record->mixing);
	record->energies = own.energies ? allocate(mean->count, sizeof *record->energies) : NULL;
	for (size_t i = 0; i < mean->count; i++) {
		const struct instant at = find_instant(times, own.count, mean->mixing[i].time);
		const size_t before = at.before, after = before + (at.part > 0);
		record->mixing[i] =
			mixing_between(&own.mixing[before], &own.mixing[after], at.part);
		record->mixing[i].time = mean->mixing[i].time;
		if (record->energies)
			record->energies[i] = energies_between(&own.energies[before],
							       &own.energies[after], at.part);
	}
	free(times);
	record_free(&own);
}

static void average_members(struct survey *survey)
{
	const struct record *first = &survey->member->record;
	struct record *mean = &survey->mean;
	struct window rows = {0, first->count - 1};
	for (size_t m = 1; m < survey->members; m++) {
		align_with_first(&survey->member[m], first);
		share_times(first, &survey->member[m].record, &rows);
	}
	mean->count = rows.last - rows.first + 1;
	if (mean->count < first->count)
		note("the mean covers only the times that all the files share: %g to %g s in %s",
		     first->mixing[rows.first].time, first->mixing[rows.last].time, first->name);
	for (size_t i = 0; i < mean->count; i++) {
		mean->frame[i] = first->frame[rows.first + i];
		mean->mixing[i].time = first->mixing[rows.first + i].time;
	}
	for (size_t m = 0; m < survey->members; m++) {
		resample_member(&survey->member[m], mean);
		for (size_t i = 0; i < mean->count; i++)
			mixing_average(&mean->mixing[i], &survey->member[m].record.mixing[i],
				       m + 1);
	}
}

struct survey survey_open(struct texts files, struct survey_options options)
{
	struct survey survey = {.files = files,
				.options = options,
				.member = allocate(files.count, sizeof(struct member))};
	open_member(&survey);
	survey.name = name_of_mean(&survey.member->flow, files.count);
	survey.mean = record_create(survey.name, &survey.member->flow);
	return survey;
}

bool survey_advance(struct survey *survey)
{
	if (!survey->reader)
		return false;
	if (survey->files.count == 1) {
		const size_t row = survey->measured;
		measure_frame(survey);
		survey->mean.frame[row] = survey->member->record.frame[row];
		survey->mean.mixing[row] = survey->member->record.mixing[row];
		survey->ready = row < GROWTH_MAX_REACH ? 0 : row + 1 - GROWTH_MAX_REACH;
	} else {
		while (survey->reader || survey->members < survey->files.count)
			(survey->reader ? measure_frame : open_member)(survey);
		average_members(survey);
	}
	if (!survey->reader)
		survey->ready = survey->mean.count;
	return true;
}

void survey_free(struct survey *survey)
{
	for (size_t m = 0; m < survey->members; m++) {
		record_free(&survey->member[m].record);
		flow_free(&survey->member[m].flow);
		free(survey->member[m].name);
	}
	free(survey->member);
	record_free(&survey->mean);
	free(survey->name);
}
