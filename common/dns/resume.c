/* The state is a checkpoint. Its fields are in pieces, named for their first level: "w_face.64". */
#include "dns/resume.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/error.h"
#include "parallel/ranks.h"

static const char *const array_names[FIELD_COUNT] = {"c", "u_face", "v_face", "w_face"};

/* All but the fields. Its members are all doubles, and it is stored as an array of them. */
union counters {
	struct {
		double time, steps, unused, blown_rate, frames;
		double segments; /* 0, unless the frames are in files of SEGMENT_PATTERN */
		double entries, entered_step;
		struct budget now, last;
	};
	double all[8 + 2 * (1 + TERMS)];
};
#define COUNTERS_SHAPE ((struct extents){1, {sizeof(union counters) / sizeof(double)}})

static float *array_of(struct staggered state, int field)
{
	return field == FIELD_C ? state.c : state.face[field - FIELD_U];
}

void restart_find(struct restart *restart, bool resume)
{
	const char *folder = restart->frame_writer->folder;
	char *path = folder ? format_text("%s/state.nc", folder) : NULL;
	restart->state = saved_state_find(path, folder, resume);
	free(path);
}

struct pieces {
	struct checkpoint_writer *writer;
	const struct checkpoint *checkpoint;
	const char *array;
	size_t area;
	size_t next; /* in reading: the first level of the piece to look at */
};

static void write_pieces(void *context, struct levels levels, float *values)
{
	const struct pieces *pieces = context;
	const size_t most = DIVIDE_UP(FLOW_PIECE_CELLS, pieces->area);
	for (size_t done = 0; done < levels.count; done += most) {
		char *name = format_text("%s.%zu", pieces->array, levels.first + done);
		const struct extents shape = {2, {MIN_OF(most, levels.count - done), pieces->area}};
		checkpoint_write(pieces->writer, name, shape, values + done * pieces->area);
		free(name);
	}
}

/* A piece that reaches beyond these levels is read again for the next. */
static void read_pieces(void *context, struct levels levels, float *values)
{
	struct pieces *pieces = context;
	const size_t area = pieces->area, end = levels.first + levels.count;
	for (size_t level = levels.first; level < end;) {
		const size_t first = pieces->next;
		char *name = format_text("%s.%zu", pieces->array, first);
		const size_t stored = checkpoint_shape(pieces->checkpoint, name).size[0];
		const size_t count = MIN_OF(MAX_OF(stored, 1), DIVIDE_UP(FLOW_PIECE_CELLS, area));
		float *piece = allocate(count * area, sizeof *piece);
		checkpoint_read(pieces->checkpoint, name, (struct extents){2, {count, area}},
				piece);
		const size_t reached = MIN_OF(first + count, end);
		memcpy(values + (level - levels.first) * area, piece + (level - first) * area,
		       (reached - level) * area * sizeof *piece);
		level = reached;
		if (reached == first + count)
			pieces->next = reached;
		free(piece);
		free(name);
	}
}

static void write_counters(const struct restart *restart, struct checkpoint_writer *writer)
{
	const struct solver *solver = restart->solver;
	const struct budget_log *budget_log = restart->budget_log;
	const union counters counters = {{
		.time = solver->time,
		.steps = (double)solver->steps,
		.blown_rate = solver->blown_rate,
		.frames = (double)restart->frame_writer->frames,
		.entries = (double)budget_log->entries,
		.entered_step = (double)budget_log->step,
		.now = budget_log->now,
		.last = budget_log->last,
	}};
	checkpoint_write_doubles(writer, "counters", COUNTERS_SHAPE, counters.all);
}

/* The frames go first: those that the state does not count are harmless, and are written again. */
void restart_save(struct restart *restart)
{
	const char *folder = restart->frame_writer->folder;
	frame_writer_sync(restart->frame_writer);
	if (folder)
		sync_parent_folder(folder);

	struct pieces pieces = {.writer = saved_state_begin(&restart->state),
				.area = restart->split.area};
	solver_save(restart->solver, restart->spare);
	for (int field = 0; field < FIELD_COUNT; field++) {
		pieces.array = array_names[field];
		if (array_of(restart->spare, field))
			split_gather(restart->split, array_of(restart->spare, field), write_pieces,
				     &pieces);
	}
	if (pieces.writer)
		write_counters(restart, pieces.writer);
	saved_state_commit(&restart->state, &restart->fingerprint);
}

void restart_load(const struct restart *restart)
{
	union counters counters = {0};
	struct checkpoint *checkpoint = saved_state_open(&restart->state, &restart->fingerprint);
	if (checkpoint)
		checkpoint_read_doubles(checkpoint, "counters", COUNTERS_SHAPE, counters.all);
	ranks_broadcast(&counters, sizeof counters, 0);
	for (int field = 0; field < FIELD_COUNT; field++)
		if (array_of(restart->spare, field))
			split_scatter(restart->split, array_of(restart->spare, field), read_pieces,
				      &(struct pieces){.checkpoint = checkpoint,
						       .array = array_names[field],
						       .area = restart->split.area});
	if (checkpoint)
		checkpoint_close(checkpoint);

	struct solver *solver = restart->solver;
	solver_load(solver, restart->spare, counters.time);
	solver->steps = (long)counters.steps;
	solver->blown_rate = counters.blown_rate;
	restart->budget_log->entries = (long)counters.entries;
	restart->budget_log->step = (long)counters.entered_step;
	restart->budget_log->now = counters.now;
	restart->budget_log->last = counters.last;
	frame_writer_resume(restart->frame_writer, (size_t)counters.frames,
			    (size_t)counters.segments);
}

/* Only what a run puts there, the state first: it must never outlast its frames. */
void restart_remove(struct restart *restart)
{
	const char *folder = restart->frame_writer->folder;
	saved_state_remove(&restart->state);
	DIR *listing = folder ? opendir(folder) : NULL;
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (!fnmatch("@(" PARTIAL_FILE "|" SEGMENT_PATTERN "|next.nc|.*.walrus-rti-*)",
			     entry->d_name, FNM_EXTMATCH))
			unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
	rmdir(folder);
}
