/* Series of files, such as a camera's frames: named one by one, or by their folder. */
#ifndef IO_FOLDER_H
#define IO_FOLDER_H
#include "cli/options.h"

/*
 * The files in numeric order (f9 before f10, whatever the shell did); if one of `names` holds no
 * number, they keep their order. A folder stands for its visible files that match `pattern`, an
 * extended shell pattern such as "*.@(tif|png)", in any letter case. A folder with none is an
 * error.
 */
struct texts series_list(struct texts names, const char *pattern);
void series_free(struct texts files);

/*
 * Fails if the numbers in the names skip within the selection, since a frame that the camera
 * dropped would shift the times of all that follow. `files` names the file of each frame.
 */
void series_refuse_gaps(struct texts files, struct range selection);

#endif
