#include "io/tensor_shape.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"

size_t extents_count(struct extents shape)
{
	size_t count = 1;
	for (int d = 0; d < shape.ndim; d++)
		count *= shape.size[d];
	return count;
}

struct extents_text {
	char text[EXTENTS_MAX_NDIM * 24];
};

static struct extents_text spell(struct extents shape)
{
	struct extents_text list = {""};
	for (int d = 0, at = 0; d < shape.ndim; d++)
		at += snprintf(list.text + at, sizeof list.text - (size_t)at, "%s%zu",
			       d ? ", " : "", shape.size[d]);
	return list;
}

void extents_require(struct extents found, struct extents expected, const char *file,
		     const char *tensor)
{
	if (found.ndim != expected.ndim ||
	    memcmp(found.size, expected.size, (size_t)found.ndim * sizeof *found.size) != 0)
		fail("%s: tensor %s has shape [%s], but [%s] is needed", file, tensor,
		     spell(found).text, spell(expected).text);
}
