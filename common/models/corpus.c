#include "models/corpus.h"

#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "diag/mixing.h"
#include "io/checksum.h"
#include "io/own_files.h"

/* Returns how many trajectories the file holds. */
static size_t add_clip(struct corpus *set, const char *name, struct input_options options)
{
	const bool own = set->sampling.own_fields;
	struct flow_reader *reader =
		flow_open(name, own ? READ_OWN_FIELDS | READ_UNEVEN : READ_VELOCITY | READ_SEEKABLE,
			  &options);
	const struct flow *flow = flow_of(reader);
	const struct channels channels = own ? own_channels(reader) : flow_channels;
	if (set->count && memcmp(&channels, &set->channels, sizeof channels) != 0)
		fail("%s and %s must have the same fields", name, corpus_flow(set)->name);
	set->channels = channels;
	set->clips = reallocate(set->clips, set->count + 1, sizeof *set->clips);
	set->clips[set->count++] = (struct clip){reader, flow, (long)flow->frames,
						 .kept = allocate(flow->frames, sizeof(float *))};
	flow_sleep(reader);
	return flow_trajectories(reader);
}

static void add_file(struct corpus *set, const char *name)
{
	struct input_options options = shared.input;
	const size_t trajectories = add_clip(set, name, options);
	while (!option_given(&shared.input.trajectory) &&
	       (size_t)++options.trajectory < trajectories)
		add_clip(set, name, options);
}

static int is_flow_name(const struct dirent *entry)
{
	return fnmatch("*.@(nc|h5|hdf5)", entry->d_name,
		       FNM_PERIOD | FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}

/* A folder may also hold the checkpoints and logs of earlier runs. */
static void add_name(struct corpus *set, const char *name)
{
	struct dirent **entries = NULL;
	const long before = set->count;
	const int count = scandir(name, &entries, is_flow_name, versionsort);
	if (count < 0) /* not a folder; if not a file either, opening it will say why */
		add_file(set, name);
	for (int i = 0; i < count; i++) {
		char *path = format_text("%s/%s", name, entries[i]->d_name);
		if (own_file_kind(path) == OTHER_FILE)
			add_file(set, path);
		free(path);
		free(entries[i]);
	}
	free(entries);
	if (set->count == before)
		fail("%s: the folder holds no flows in .nc, .h5 or .hdf5 files", name);
}

static double frame_spacing(const struct corpus *set, const struct clip *clip)
{
	const double *times = flow_times(clip->reader);
	if (clip->frames < 2)
		fail("%s has only one frame, and so nothing to predict", clip->flow->name);
	const double usual = times[1] - times[0];
	for (long i = 2; i < clip->frames; i++)
		if (fabs((times[i] - times[i - 1]) / usual - 1) > SPACING_TOLERANCE)
			refuse_uneven_times(clip->flow, times);
	return (times[clip->frames - 1] - times[0]) / (double)(clip->frames - 1) /
	       (set->sampling.own_fields ? 1 : flow_time_scale(clip->flow));
}

static void require_same_cells(const struct flow *flow, const struct flow *first,
			       const char *remedy)
{
	double own[AXIS_COUNT], usual[AXIS_COUNT];
	nondimensional_cell(flow, own);
	nondimensional_cell(first, usual);
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		if (!same_cell(own[axis], usual[axis]))
			fail("%s has cells of %.4g H in %s, but %s has %.4g H; %s", flow->name,
			     own[axis], axis_names[axis], first->name, usual[axis], remedy);
}

static bool is_boussinesq(const struct flow *flow)
{
	return !(flow->atwood > BOUSSINESQ_ATWOOD);
}

/* Repeats of an experiment differ a little. A number that either file lacks is not compared. */
static void require_same_physics(const struct flow *flow, const struct flow *first)
{
	const double unit = flow_velocity_scale(flow) * flow->height;
	const double first_unit = flow_velocity_scale(first) * first->height;
	const bool atwood_matters = !is_boussinesq(flow) || !is_boussinesq(first);
	const struct {
		const char *name;
		double own, usual, tolerance;
	} numbers[] = {
		{"an Atwood number", atwood_matters ? flow->atwood : NAN, first->atwood, 0.05},
		{"a stratification times H",
		 is_stratified(flow) ? flow->stratification * flow->height : 0,
		 is_stratified(first) ? first->stratification * first->height : 0, 0.05},
		{"a viscosity over sqrt(A g H^3)", flow->viscosity / unit,
		 first->viscosity / first_unit, 0.2},
		{"a diffusivity over sqrt(A g H^3)", flow->diffusivity / unit,
		 first->diffusivity / first_unit, 0.2},
	};
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		const double own = numbers[i].own, usual = numbers[i].usual;
		if (fabs(own - usual) > numbers[i].tolerance * fmax(fabs(own), fabs(usual)))
			fail("%s has %s of %.3g, but %s has %.3g; flows with other physics must be "
			     "separate sets, as --mix makes them for training",
			     flow->name, numbers[i].name, own, first->name, usual);
	}
}

static void fit_clip(struct clip *clip, const struct corpus *like, int steps)
{
	const struct flow *flow = clip->flow, *first = corpus_flow(like);
	if (!same_grid(flow, first))
		fail("%s (%zux%zux%zu) and %s (%zux%zux%zu) must have the same grid and boundaries",
		     flow->name, flow->n[0], flow->n[1], flow->n[2], first->name, first->n[0],
		     first->n[1], first->n[2]);
	const double own = frame_spacing(like, clip);
	const double ratio = like->sampling.own_fields ? (double)like->sampling.strides.first
						       : like->spacing / own;
	if (fabs(round(ratio) / ratio - 1) > SPACING_TOLERANCE)
		fail("%s: its frames are %.4g apart in units of sqrt(H / A g), which does not "
		     "divide the step of %.4g that %s sets",
		     flow->name, own, like->spacing, first->name);
	if (round(ratio) * steps >= (double)clip->frames)
		fail("%s has %ld frames, but the context and one more, %.0f apart, need %.0f",
		     flow->name, clip->frames, round(ratio), round(ratio) * steps + 1);
	clip->stride = lround(ratio);
}

struct corpus *corpus_open(struct texts names, struct sampling sampling, const struct corpus *like)
{
	struct corpus *set = allocate(1, sizeof *set);
	set->sampling = sampling;
	for (size_t i = 0; i < names.count; i++)
		add_name(set, names.item[i]);
	set->spacing = like ? like->spacing
			    : (double)sampling.strides.first * frame_spacing(set, set->clips);
	const struct corpus *pattern = like ? like : set;
	for (struct clip *clip = set->clips; clip < set->clips + set->count; clip++) {
		fit_clip(clip, pattern, sampling.steps);
		if (sampling.own_fields)
			continue;
		require_same_cells(clip->flow, corpus_flow(pattern),
				   like ? "rti-import resamples it"
					: "resample it with rti-import, or give it by --mix");
		require_same_physics(clip->flow, corpus_flow(set));
	}
	return set;
}

bool corpus_is_symmetric(const struct corpus *set)
{
	bool symmetric = !set->sampling.own_fields;
	for (long i = 0; i < set->count; i++)
		symmetric &= is_boussinesq(set->clips[i].flow);
	return symmetric;
}

static uint32_t last_frame_checksum(struct corpus *set, const struct clip *clip)
{
	return checksum(0, corpus_frame(set, clip, clip->frames - 1),
			corpus_frame_size(set) * sizeof(float));
}

const struct flow *corpus_find_copy(struct corpus *set, struct corpus *other)
{
	if (other->sampling.own_fields || !same_grid(corpus_flow(set), corpus_flow(other)))
		return NULL;
	uint32_t *sums = allocate(set->count, sizeof *sums);
	for (long i = 0; i < set->count; i++)
		sums[i] = last_frame_checksum(set, &set->clips[i]);
	const struct flow *copy = NULL;
	for (long k = 0; k < other->count && !copy; k++) {
		const uint32_t sum = last_frame_checksum(other, &other->clips[k]);
		for (long i = 0; i < set->count && !copy; i++)
			copy = sums[i] == sum ? set->clips[i].flow : NULL;
	}
	free(sums);
	return copy;
}

void corpus_limit_cache(struct corpus *set, size_t bytes)
{
	set->cache_limit = bytes;
	for (struct clip *clip = set->clips; clip < set->clips + set->count; clip++) {
		for (long i = 0; i < clip->frames && set->cache_bytes > bytes; i++) {
			set->cache_bytes -=
				clip->kept[i] ? corpus_frame_size(set) * sizeof(float) : 0;
			free(clip->kept[i]);
			clip->kept[i] = NULL;
		}
	}
}

void corpus_close(struct corpus *set)
{
	corpus_limit_cache(set, 0);
	for (struct clip *clip = set->clips; clip < set->clips + set->count; clip++) {
		free(clip->kept);
		flow_close(clip->reader);
	}
	free(set->passing[0]);
	free(set->passing[1]);
	free(set->clips);
	free(set);
}

const struct flow *corpus_flow(const struct corpus *set)
{
	return set->clips[0].flow;
}

long corpus_frame_size(const struct corpus *set)
{
	return set->channels.count * (long)flow_cells(corpus_flow(set));
}

double corpus_bytes(const struct corpus *set)
{
	double frames = 0;
	for (long i = 0; i < set->count; i++)
		frames += (double)set->clips[i].frames;
	return frames * (double)corpus_frame_size(set) * sizeof(float);
}

long clip_length(const struct clip *clip)
{
	return DIVIDE_UP(clip->frames, clip->stride);
}

long corpus_length(const struct corpus *set)
{
	long length = clip_length(set->clips);
	for (long i = 1; i < set->count; i++)
		length = SMALLER(length, clip_length(&set->clips[i]));
	return length;
}

const float *corpus_frame(struct corpus *set, const struct clip *clip, long position)
{
	if (clip->kept[position])
		return clip->kept[position];
	const size_t bytes = corpus_frame_size(set) * sizeof(float);
	const bool keep = set->cache_bytes + bytes <= set->cache_limit;
	float **channels = keep ? &clip->kept[position] : &set->passing[set->turn ^= 1];
	set->cache_bytes += keep * bytes;
	if (!*channels)
		*channels = allocate(bytes, 1);

	if (set->sampling.own_fields) {
		flow_read_components(clip->reader, position, *channels);
		spread_own_channels(clip->flow, &set->channels, *channels);
	} else {
		struct frame frame = frame_within(clip->flow, *channels);
		flow_read_at(clip->reader, position, &frame);
		to_model_units(clip->flow, *channels);
	}
	if (clip != set->awake && set->awake)
		flow_sleep(set->awake->reader);
	set->awake = clip;
	return *channels;
}
