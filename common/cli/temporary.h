/*
 * Temporary files, which are removed on exit, on failure and on SIGINT, SIGTERM or SIGHUP. Those
 * that SIGKILL leaves go when a tool on the same machine next makes one in that folder.
 */
#ifndef CLI_TEMPORARY_H
#define CLI_TEMPORARY_H

struct temporary;

/* An empty file, hidden beside `target`, or in $TMPDIR if that is NULL. */
struct temporary *temporary_create(const char *target);

const char *temporary_path(const struct temporary *file);
int temporary_descriptor(const struct temporary *file); /* open for reading and writing */

/* Each ends the file's life as a temporary. */
void temporary_rename(struct temporary *file, const char *target);
void temporary_remove(struct temporary *file);

#endif
