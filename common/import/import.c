#include "import/import.h"

#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/progress.h"
#include "import/fill.h"
#include "import/track.h"

static enum source_kind kind_of_all(struct texts names, enum source_kind preferred)
{
	static const char *const kinds[] = {"a flow", "images", "PIV tables"};
	const enum source_kind kind = source_kind_of(names.item[0], preferred);
	for (size_t i = 1; i < names.count; i++) {
		const enum source_kind other = source_kind_of(names.item[i], kind);
		if (other != kind)
			fail("%s is taken for %s, but %s for %s; name velocities from another "
			     "source with --velocity",
			     names.item[0], kinds[kind], names.item[i], kinds[other]);
	}
	return kind;
}

/* A flag that would be ignored has been misunderstood. */
static void refuse_idle_flags(const struct import *import, const struct input_options *options,
			      enum source_kind kind, bool has_tables)
{
	const struct piv_options *piv = &import->piv;
	if (!has_tables &&
	    (piv->columns || piv->units || piv->up != PIV_Y_UNSAID || piv->mirror ||
	     piv->zero_holes || piv->pixel > 0 || piv->pair_delay > 0 || piv->interval > 0))
		usage_error("the --piv options describe PIV tables, but no input is one");
	if (!import->velocity_files.count &&
	    (import->velocity_origin || !isnan(import->velocity_delay)))
		usage_error("--velocity-origin and --velocity-delay need --velocity");
	if (kind != SOURCE_FLOW && (options->variables || options->axes || options->channels ||
				    options->up || options->units))
		usage_error(
			"--variables, --axes, --channels, --up and --units describe netCDF, HDF5 "
			"and .npy files; PIV tables have --piv-columns, --piv-up and --piv-units");
	if (kind == SOURCE_TABLES && (options->cell_size || options->pure))
		usage_error("--cell-size and --pure do not apply to PIV tables; see --piv-pixel");
}

static struct source *open_main(const struct import *import, const struct input_options *options,
				enum source_kind kind)
{
	const bool joined = import->velocity_files.count > 0;
	if (kind == SOURCE_IMAGES)
		return image_source(import->files, options);
	if (kind == SOURCE_TABLES && joined)
		fail("%s: PIV tables hold no concentration to join to --velocity",
		     import->files.item[0]);
	if (kind == SOURCE_TABLES)
		return table_source(import->files, options, &import->piv);
	const bool timed = joined || import->wishes.every > 0 || import->wishes.checkpoint;
	const unsigned fields = joined ? READ_C_ONLY : READ_VELOCITY_IF_ANY | READ_C_IF_ANY;
	return flow_source(import->files, fields | (timed ? READ_SEEKABLE : 0), options);
}

/* Tables share the images' interval only if there is one for each image. */
static struct source *open_tables(const struct import *import, const struct input_options *options,
				  const struct source *beside)
{
	const struct input_options own = {.frame_interval =
						  beside->recorded ? options->frame_interval : 0};
	struct source *tables = table_source(import->velocity_files, &own, &import->piv);
	if (import->piv.interval == 0 && beside->recorded && tables->recorded != beside->recorded)
		fail("%s has %zu tables for %zu images; give the time between them with "
		     "--piv-interval",
		     tables->flow.name, tables->recorded, beside->recorded);
	if (isnan(import->velocity_delay) && !beside->recorded && beside->times[0] != 0)
		fail("%s starts at %g s; give the time of the first table with --velocity-delay",
		     beside->flow.name, beside->times[0]);
	return tables;
}

static void move(struct flow *flow, int axis, double distance)
{
	flow->origin[axis] += distance;
	for (size_t i = 0; flow->uneven[axis] && i <= 2 * flow->n[axis]; i++)
		flow->uneven[axis][i] += distance;
}

static struct source *open_velocity(const struct import *import,
				    const struct input_options *options, enum source_kind kind,
				    const struct source *beside)
{
	const struct texts names = import->velocity_files;
	if (kind == SOURCE_IMAGES)
		fail("%s: images are not velocities; rti-piv finds them from particles",
		     names.item[0]);
	struct source *source =
		kind == SOURCE_TABLES
			? open_tables(import, options, beside)
			: flow_source(names, READ_VELOCITY | READ_C_IF_ANY | READ_SEEKABLE,
				      &(struct input_options){.boundary = options->boundary});
	source->flow.has[FIELD_C] = false;

	double origin[2] = {0, 0};
	if (import->velocity_origin)
		parse_pair("--velocity-origin", import->velocity_origin, ',', origin);
	else if (source->recorded || beside->recorded)
		fail("%s: its position relative to %s is unknown; give --velocity-origin X,Z: "
		     "where its origin lies, in m%s",
		     source->flow.name, beside->flow.name,
		     beside->recorded ? " from the images' lower left corner" : "");
	move(&source->flow, AXIS_X, origin[0]);
	move(&source->flow, AXIS_Z, origin[1]);
	return source;
}

static struct sources open_sources(const struct import *import, const struct input_options *options)
{
	const bool joined = import->velocity_files.count > 0;
	const enum source_kind kind = kind_of_all(import->files, SOURCE_IMAGES);
	const enum source_kind second =
		joined ? kind_of_all(import->velocity_files, SOURCE_TABLES) : kind;
	refuse_idle_flags(import, options, kind, kind == SOURCE_TABLES || second == SOURCE_TABLES);

	struct sources sources = {.main = open_main(import, options, kind),
				  .delay = isnan(import->velocity_delay) ? 0
									 : import->velocity_delay};
	if (joined)
		sources.velocity = open_velocity(import, options, second, sources.main);
	return sources;
}

static void describe(const struct plan *plan)
{
	const struct flow *flow = &plan->flow;
	const bool plane = flow_is_plane(flow);
	char *depth = plane ? format_text("%s", "") : format_text("%zu x ", flow->n[AXIS_Y]);
	char *apart = plan->every > 0 ? format_text(", %.4g s apart,", plan->every)
				      : format_text("%s", "");
	note("%zu frame%s%s of %zu x %s%zu cells, each %.4g m wide and %.4g m high; H = %.4g m; x "
	     "%s, z %s",
	     flow->frames, flow->frames > 1 ? "s" : "", apart, flow->n[AXIS_X], depth,
	     flow->n[AXIS_Z], flow->cell[AXIS_X], flow->cell[AXIS_Z], flow->height,
	     boundary_names[flow->boundary[AXIS_X]], boundary_names[flow->boundary[AXIS_Z]]);
	free(depth);
	free(apart);
}

/* Returns the number of holes written. */
static size_t write_frames(const struct sources *sources, const struct plan *plan, bool fill,
			   struct rescaler *rescaler, struct flow_writer *writer)
{
	const struct flow *flow = &plan->flow;
	struct track *track = track_open(sources->main, flow, fill);
	struct track *velocity =
		sources->velocity ? track_open(sources->velocity, flow, fill) : NULL;
	struct progress progress = progress_begin("frames", (double)flow->frames);
	size_t holes = 0;
	for (size_t i = 0; i < flow->frames; i++) {
		progress_update(&progress, (double)i, NULL);
		const double time = plan->start + (double)i * plan->every;
		struct frame frame = plan->every > 0 ? *track_at(track, time)
						     : *track_frame(track, plan->first + i);
		frame.time = plan->every > 0 ? time : frame.time;
		const struct frame *moving =
			velocity ? track_at(velocity, frame.time - sources->delay) : &frame;
		for (int f = FIELD_U; f < FIELD_COUNT; f++)
			frame.field[f] = moving->field[f];
		for (int f = 0; !fill && f < FIELD_COUNT; f++)
			holes += flow->has[f] ? count_holes(frame.field[f], flow_cells(flow)) : 0;
		frame = rescaled(rescaler, frame);
		flow_write(writer, &frame);
	}
	progress_end(&progress);
	track_close(track);
	if (velocity)
		track_close(velocity);
	return holes;
}

void import_flow(const struct import *import, const struct input_options *options,
		 const char *output, bool compress)
{
	const struct sources sources = open_sources(import, options);
	struct plan plan = plan_import(&sources, &import->wishes);
	struct rescaler rescaler = rescaler_create(&plan.flow, import->rescaling);
	struct flow_writer *writer = flow_create(output, &rescaler.flow, compress);
	describe(&plan);
	const size_t holes = write_frames(&sources, &plan, import->fill, &rescaler, writer);

	sources.main->close(sources.main);
	if (sources.velocity)
		sources.velocity->close(sources.velocity);
	flow_finish(writer);
	if (holes)
		note("the flow has %zu holes, stored as NaN; a model needs them filled, by --fill",
		     holes);
	rescaler_free(&rescaler);
	flow_free(&plan.flow);
}
