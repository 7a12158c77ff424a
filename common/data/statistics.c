#include "data/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/progress.h"
#include "measure/profile.h"

/* Of x - minus, or of x alone. */
static double mean_square(const float *x, const float *minus, long count)
{
	double sum = 0;
#pragma omp simd reduction(+ : sum)
	for (long i = 0; i < count; i++) {
		const double value = minus ? x[i] - minus[i] : x[i];
		sum += value * value;
	}
	return sum / (double)count;
}

void add_squares(struct dataset *set, double weight, struct squares *squares)
{
	const struct channels *channels = &set->channels;
	const long cells = dataset_frame_size(set) / channels->count;
	double sizes[MAX_CHANNELS] = {0}, changes[MAX_CHANNELS] = {0}, pairs = 0;
	struct progress progress = progress_begin("files measured", (double)set->count);
	for (long i = 0; i < set->count; i++) {
		const struct trajectory *trajectory = &set->trajectories[i];
		const float *before = dataset_frame(set, trajectory, 0);
		for (long step = 1; step < trajectory_length(trajectory); step++, pairs++) {
			const float *after =
				dataset_frame(set, trajectory, step * trajectory->stride);
			for (int c = 0; c < channels->count; c++) {
				const long first = c * cells,
					   count = channels->at[c].axis ? cells : 3 * cells;
				if (channels->at[c].axis > 0)
					continue;
				sizes[c] += mean_square(after + first, NULL, count);
				changes[c] += mean_square(after + first, before + first, count);
			}
			before = after;
		}
		progress_update(&progress, (double)i + 1, NULL);
	}
	progress_end(&progress);

	squares->weight += weight;
	for (int c = 0; c < channels->count; c++) {
		const int field = c - MAX_OF(channels->at[c].axis, 0);
		squares->sizes[c] += weight * sizes[field] / pairs;
		squares->changes[c] += weight * changes[field] / pairs;
	}
}

void set_scales(const struct squares *squares, struct normalisation *normalisation)
{
	for (int c = 0; c < MAX_CHANNELS; c++) {
		normalisation->size[c] = fmaxf(sqrtf((float)(squares->sizes[c] / squares->weight)),
					       normalisation->floor);
		normalisation->change[c] =
			fmaxf(sqrtf((float)(squares->changes[c] / squares->weight)),
			      normalisation->floor);
	}
}

void measure_z_scores(struct dataset *set, struct normalisation *normalisation)
{
	const long cells = dataset_frame_size(set) / FIELD_COUNT;
	double sums[FIELD_COUNT] = {0}, squares[FIELD_COUNT] = {0}, count = 0;
	for (const struct trajectory *trajectory = set->trajectories;
	     trajectory < set->trajectories + set->count; trajectory++) {
		for (long step = 0; step < trajectory_length(trajectory);
		     step++, count += (double)cells) {
			const float *x = dataset_frame(set, trajectory, step * trajectory->stride);
			for (int c = 0; c < FIELD_COUNT; c++)
				for (long i = 0; i < cells; i++, x++) {
					sums[c] += *x;
					squares[c] += (double)*x * *x;
				}
		}
	}
	normalisation->global = normalisation->z_scores = true;
	for (int c = 0; c < FIELD_COUNT; c++) {
		const double mean = sums[c] / count, variance = squares[c] / count - mean * mean;
		normalisation->mean[c] = (float)mean;
		normalisation->size[c] = normalisation->change[c] =
			fmaxf((float)sqrt(fmax(variance, 0)), normalisation->floor);
	}
}

void sample_motion(struct dataset *set, struct velocity_statistics *greatest)
{
	enum { FILES = 8, FRAMES = 8 };
	const long files = MIN_OF(set->count, FILES);
	for (long i = 0; i < files; i++) {
		const struct trajectory *trajectory = &set->trajectories[i * set->count / files];
		for (long k = 0; k < FRAMES; k++) {
			const float *frame = dataset_frame(
				set, trajectory, k * (trajectory->frames - 1) / (FRAMES - 1));
			motion_include(greatest, measure_motion(trajectory->flow, frame));
		}
	}
}

long profiles_size(const struct flow *flow)
{
	return 2L * FIELD_COUNT * (long)flow->n[AXIS_Z];
}

void measure_profiles(const struct flow *flow, const float *channels, float *profiles)
{
	for (int c = 0; c < FIELD_COUNT; c++) {
		struct level *levels = mean_profile(flow, channels + c * flow_cells(flow));
		for (size_t z = 0; z < flow->n[AXIS_Z]; z++) {
			const double mean = c == FIELD_C ? levels[z].mean : 0;
			*profiles++ = (float)mean;
			*profiles++ = (float)(levels[z].mean_square - mean * mean);
		}
		free(levels);
	}
}

/* Adds each profile's squared change, averaged within bands of levels as the loss has it. */
static void add_changes(long levels, const float *before, const float *after,
			double squares[FIELD_COUNT][2])
{
	for (long profile = 0; profile < 2L * FIELD_COUNT; profile++) {
		const long first = profile / 2 * 2 * levels + profile % 2;
		for (long lowest = 0; lowest < levels; lowest += PROFILE_BAND) {
			const long count = MIN_OF(PROFILE_BAND, levels - lowest);
			double change = 0;
			for (long z = lowest; z < lowest + count; z++)
				change += (after[first + 2 * z] - before[first + 2 * z]) /
					  (double)count;
			squares[profile / 2][profile % 2] += change * change;
		}
	}
}

static void weigh_terms(struct mean_growth *growth, double squares[FIELD_COUNT][2], double pairs,
			double bands, double weight)
{
	int profiles = 0;
	for (int i = 0; i < 2 * FIELD_COUNT; i++)
		profiles += squares[i / 2][i % 2] > 0;
	for (int c = 0; c < FIELD_COUNT; c++) {
		growth->terms[c].centring = c == FIELD_C;
		for (int i = 0; i < 2; i++) {
			const double rms = sqrt(squares[c][i] / (pairs * bands));
			growth->terms[c].weights[i] =
				rms > 0 ? (float)(weight / (rms * profiles * bands)) : 0;
		}
	}
}

struct mean_growth measure_growth(struct dataset *set, double weight)
{
	const struct flow *flow = dataset_flow(set);
	const long size = profiles_size(flow), levels = (long)flow->n[AXIS_Z];
	struct mean_growth growth = {.length = dataset_length(set)};
	growth.profiles = allocate(growth.length * size, sizeof(float));

	float *two = allocate(2 * size, sizeof *two);
	double squares[FIELD_COUNT][2] = {{0}};
	for (const struct trajectory *trajectory = set->trajectories;
	     trajectory < set->trajectories + set->count; trajectory++) {
		for (long step = 0; step < growth.length; step++) {
			float *now = two + step % 2 * size;
			measure_profiles(flow,
					 dataset_frame(set, trajectory, step * trajectory->stride),
					 now);
			for (long i = 0; i < size; i++)
				growth.profiles[step * size + i] += now[i] / (float)set->count;
			if (step > 0)
				add_changes(levels, two + (step - 1) % 2 * size, now, squares);
		}
	}
	free(two);
	const long bands = DIVIDE_UP(levels, PROFILE_BAND);
	weigh_terms(&growth, squares, (double)(set->count * (growth.length - 1)), (double)bands,
		    weight);
	return growth;
}
