#include "io/own_files.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "io/dataset.h"

enum own_file own_file_kind(const char *path)
{
	struct stat status;
	struct dataset dataset = {.name = path};
	char *absolute = realpath(path, NULL); /* netCDF would take some names for addresses */
	const bool opened = absolute && !stat(absolute, &status) && S_ISREG(status.st_mode) &&
			    !NC_LOCKED(nc_open(absolute, NC_NOWRITE, &dataset.id));
	free(absolute);
	if (!opened)
		return OTHER_FILE;
	const bool checkpoint =
		!NC_STATUS(nc_inq_attid, dataset, NC_GLOBAL, CHECKPOINT_FORMAT, NULL);
	int dimensions = 0;
	NC(nc_inq_ndims, dataset, &dimensions);
	const bool table = dimensions == 1 && !NC_STATUS(nc_inq_dimid, dataset, "row", NULL);
	dataset_close(dataset);
	return checkpoint ? CHECKPOINT_FILE : table ? TABLE_FILE : OTHER_FILE;
}
