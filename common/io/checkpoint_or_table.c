#include "io/checkpoint_or_table.h"

#include <stdlib.h>
#include <sys/stat.h>

#include "io/netcdf/netcdf_file.h"

enum own_file own_file_kind(const char *path)
{
	struct stat status;
	struct netcdf_file dataset = {.name = path};
	char *absolute = realpath(path, NULL); /* netCDF would take some names for addresses */
	const bool opened =
		absolute && !stat(absolute, &status) && S_ISREG(status.st_mode) &&
		!netcdf_try_open(&(struct input){.name = absolute, .path = absolute}, &dataset);
	free(absolute);
	dataset.name = path;
	if (!opened)
		return OTHER_FILE;
	const bool checkpoint =
		!NC_STATUS(nc_inq_attid, dataset, NC_GLOBAL, CHECKPOINT_FORMAT, NULL);
	const bool table = netcdf_is_table(dataset);
	netcdf_close(dataset);
	return checkpoint ? CHECKPOINT_FILE : table ? TABLE_FILE : OTHER_FILE;
}
