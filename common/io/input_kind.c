#include "io/input_kind.h"

#include <string.h>

#include "io/modes_reader.h"
#include "io/netcdf/netcdf_file.h"

const char *const content_names[] = {
	[HOLDS_FLOW] = "a flow", [HOLDS_TABLE] = "a table", [HOLDS_MODES] = "modes"};

/* UTF-16 counts too, so that the table's reader may say how to save it. */
static bool is_text(struct input *input)
{
	char start[128] = "";
	size_t size = input_read(input, 0, start, sizeof start);
	return !memchr(start, '\0', size) || !memcmp(start, "\xff\xfe", 2);
}

enum contents contents_of(struct input *input)
{
	if (!input_is_netcdf(input))
		return is_text(input) ? HOLDS_TABLE : HOLDS_FLOW;
	struct netcdf_file dataset;
	if (netcdf_try_open(input, &dataset))
		return HOLDS_FLOW;
	bool modes = !NC_STATUS(nc_inq_attid, dataset, NC_GLOBAL, MODES_FIELD, NULL);
	bool table = netcdf_is_table(dataset);
	netcdf_close(dataset);
	return modes ? HOLDS_MODES : table ? HOLDS_TABLE : HOLDS_FLOW;
}
