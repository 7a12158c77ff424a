/* Tells our checkpoints and netCDF tables from other files, without opening them as inputs. */
#ifndef IO_CHECKPOINT_OR_TABLE_H
#define IO_CHECKPOINT_OR_TABLE_H

enum own_file { OTHER_FILE, CHECKPOINT_FILE, TABLE_FILE };

/* Whatever is not a regular file that netCDF can read is an OTHER_FILE. */
enum own_file own_file_kind(const char *path);

#endif
