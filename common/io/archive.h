/*
 * A file of named arrays, in whatever format: netCDF, HDF5 or .npy. It knows nothing of flows, so
 * that what the arrays mean is worked out once for all formats. Private to this folder.
 */
#ifndef IO_ARCHIVE_H
#define IO_ARCHIVE_H
#include "io/attributes.h"
#include "io/classic.h"
#include "io/numbers.h"

enum { ARRAY_MAX_RANK = 8 };

/* A box within an array, slowest dimension first. */
struct hyperslab {
	size_t start[ARRAY_MAX_RANK], count[ARRAY_MAX_RANK];
};

struct array {
	struct archive *archive;
	char *path, *name; /* "tasks/b" and "b" */
	struct attributes attributes;
	enum number_type type;
	double default_fill; /* what the format leaves where nothing was written, or NAN */
	int rank;
	size_t length[ARRAY_MAX_RANK];
	size_t chunk[ARRAY_MAX_RANK]; /* zeros if it is stored in one piece */
	bool filtered; /* compressed, say, so that a chunk can only be read whole */
	char *dimension[ARRAY_MAX_RANK]; /* names, or NULL */
	bool column_major; /* its author lists the dimensions the other way round */
	bool components_as_dimensions; /* a vector's come in their order, not as x, y, z */

	int id; /* for a library that reads it; otherwise it lies here: */
	uint64_t begin, record_size; /* bytes; the second is the first dimension's stride, or 0 */
	bool big_endian;
};

/* A library that reads the values. Closing and opening again must keep the arrays' ids. */
struct archive_library {
	void (*open)(struct archive *archive);
	void (*read)(const struct array *array, const struct hyperslab *slab, void *data);
	void (*close)(struct archive *archive);
};

struct archive {
	struct input input;
	struct classic classic;
	struct attributes globals;
	size_t count;
	struct array *array; /* those of numbers */
	const struct archive_library *library; /* NULL if the values are read directly */
	int64_t handle;
	bool is_open;
};

/*
 * A classic netCDF pipe stays a pipe if `can_stream` (which may be NULL) approves of its head, and
 * its records must then be read in order. Any other pipe is spooled.
 */
struct archive *archive_open(const char *name, bool (*can_stream)(const struct archive *));
bool archive_is_pipe(const struct archive *archive);

/* By its path or its name; NULL if there is none. */
const struct array *archive_find(const struct archive *archive, const char *name);

struct hyperslab array_whole(const struct array *array);
size_t hyperslab_count(const struct array *array, const struct hyperslab *slab);

/* The numbers as stored, but in this machine's byte order. */
void array_read(const struct array *array, const struct hyperslab *slab, void *data);

/* By the CF conventions: scale_factor, _FillValue and the like. */
struct encoding array_encoding(const struct array *array);

/* Unpacked, with NAN for holes; for free(). */
double *array_read_doubles(const struct array *array, const struct hyperslab *slab);

/* Closes the file, which the next read opens again. */
void archive_sleep(struct archive *archive);

/* Drains a pipe, and fails if it ends early. */
void archive_close(struct archive *archive);

/* For the formats. The array lasts until the next is added. */
struct array *archive_add(struct archive *archive, const char *path);
void array_rename(struct array *array, const char *name);
void array_name_dimension(struct array *array, int place, const char *name);
void archive_forget(struct archive *archive); /* its arrays and attributes */

/* Each lists the arrays. Those that return false leave the file to another. */
void describe_stream_head(struct archive *archive);
bool describe_netcdf(struct archive *archive);
bool describe_npy(struct archive *archive);
void describe_hdf5(struct archive *archive);
bool is_hdf5_but_not_netcdf(const struct input *input);

/* Names the dimensions and states the boundaries of a Well file, from its groups' attributes. */
void describe_well(struct archive *archive, const struct archive *groups);

#endif
