/* What flows, tables and checkpoints share in using netCDF-C. Private to this folder. */
#ifndef IO_DATASET_H
#define IO_DATASET_H
#include <netcdf.h>

#include "cli/input.h"
#include "cli/output.h"
#include "io/attributes.h"

/* The global attributes that mark our files, and hold the version of their format. */
#define FLOW_FORMAT "flow_format"
#define CHECKPOINT_FORMAT "checkpoint_format"
#define FORMAT_VERSION 1

struct dataset {
	int id;
	const char *name; /* for messages */
};

/*
 * netCDF-C is not thread-safe, so every call is made under one lock, through one of these:
 * NC_STATUS(nc_inq_varid, file, "c", &id) returns the status, and NC(...) fails on a bad one.
 */
#define NC_LOCKED(call) (dataset_lock(), dataset_unlock(call))
#define NC_STATUS(function, dataset, ...) NC_LOCKED(function((dataset).id, __VA_ARGS__))
#define NC(function, dataset, ...) dataset_check(dataset, NC_STATUS(function, dataset, __VA_ARGS__))
void dataset_lock(void);
int dataset_unlock(int status);
void dataset_check(struct dataset dataset, int status);

/* The input must be a file or a spool. If it is empty, cut short or not netCDF, this says which. */
struct dataset dataset_open(struct input *input);

/* The same, but it returns netCDF's status. */
int dataset_try_open(const struct input *input, struct dataset *dataset);

/* After HDF5 has failed to open a file: fails with the remedy if errno blames file locking. */
void refuse_failed_file_lock(const char *name);

/* netCDF-4, without fill values, at the output's path. */
struct dataset dataset_create(struct output *output);

/* The classic format instead, which unlike HDF5 can be read while it is written. */
struct dataset dataset_create_classic(struct output *output);

/* For writing in place. The path must outlive the dataset. */
struct dataset dataset_reopen(const char *path);

/* Hands all that has been written to the system, where other programs see it. */
void dataset_flush(struct dataset dataset);

bool dataset_is_table(struct dataset dataset); /* one of ours: see table.h */

void dataset_close(struct dataset dataset);

/* Bypasses HDF5's chunk cache, which only adds a copy where each chunk is touched once. */
void dataset_forgo_cache(struct dataset dataset, int variable);

/* Those of a variable, or of NC_GLOBAL. */
struct attributes dataset_attributes(struct dataset dataset, int variable);
void dataset_put_text(struct dataset dataset, int variable, const char *name, const char *text);
void dataset_put_number(struct dataset dataset, int variable, const char *name, double number);

/* Stores global attributes, with this command added to `history`. */
void dataset_put_globals(struct dataset dataset, const struct attributes *globals);

/* Removes a mark such as FLOW_FORMAT; false if there is none. Fails on a version not ours. */
bool take_format_mark(struct attributes *globals, const char *mark, const char *file);

#endif
