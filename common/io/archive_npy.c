/* NumPy's .npy: a Python dict that gives the type, order and shape, and then one array. */
#include <stdlib.h>
#include <string.h>

#include "cli/error.h"
#include "io/archive.h"

enum { MAGIC_SIZE = 6, MAX_HEADER = 1 << 16 };

/* What follows "'key':" and any spaces, or "". */
static const char *value_of(const char *header, const char *key)
{
	const char *at = strstr(header, key);
	return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

/* Such as <f4: the byte order, the kind and the size. */
static bool take_type(struct array *array, const char *text)
{
	if (!*text || !strchr("<>|", *text) || !text[1])
		return false;
	const char kind = text[1];
	const size_t size = strtoul(text + 2, NULL, 10);
	array->big_endian = *text == '>';
	if (size != 1 && size != 2 && size != 4 && size != 8)
		return false;
	if (kind == 'f')
		array->type = size == 4 ? NUMBER_FLOAT : NUMBER_DOUBLE;
	else
		array->type = integer_type(size, kind == 'i');
	return kind == 'f' ? size >= 4 : strchr("iub", kind) != NULL;
}

static bool take_shape(struct array *array, const char *text)
{
	if (*text++ != '(')
		return false;
	size_t length[ARRAY_MAX_RANK] = {0};
	for (; *text >= '0' && *text <= '9' && array->rank < ARRAY_MAX_RANK;
	     text += strspn(text, "L, ")) {
		char *end = NULL;
		length[array->rank++] = strtoul(text, &end, 10);
		text = end;
	}
	for (int d = 0; d < array->rank; d++)
		array->length[d] = length[array->column_major ? array->rank - 1 - d : d];
	return *text == ')';
}

/* The array is named for its file, less a frame's number: run/c_0012.npy holds c. */
static char *name_of(const char *file)
{
	const char *slash = strrchr(file, '/'), *name = slash ? slash + 1 : file;
	const char *dot = strrchr(name, '.');
	size_t length = dot ? (size_t)(dot - name) : strlen(name);
	while (length && strchr("0123456789_-. ", name[length - 1]))
		length--;
	return length ? format_text("%.*s", (int)length, name) : format_text("array");
}

bool describe_npy(struct archive *archive)
{
	struct input *input = &archive->input;
	unsigned char start[12] = {0}; /* the magic, the version, and the header's length */
	input_read(input, 0, start, sizeof start);
	if (memcmp(start, "\x93NUMPY", MAGIC_SIZE) != 0)
		return false;
	const size_t before = start[MAGIC_SIZE] == 1 ? 10 : 12;
	size_t size = 0;
	for (size_t i = before; i > 8; i--)
		size = size << 8 | start[i - 1];
	if (size > MAX_HEADER)
		fail("%s: its .npy header is damaged", input->name);
	char *header = allocate(size + 1, 1), *name = name_of(input->name);
	if (input->size < before + size || input_read(input, before, header, size) < size)
		fail("%s: truncated within its header", input->name);

	struct array *array = archive_add(archive, name);
	array->begin = before + size;
	array->column_major = *value_of(header, "fortran_order") == 'T';
	const char *type = value_of(header, "descr");
	if (!take_type(array, type))
		fail("%s: holds '%.*s', not float32, float64 or integers", input->name,
		     (int)strcspn(type, "'\"\n"), type);
	if (!take_shape(array, value_of(header, "shape")))
		fail("%s: its .npy header gives no shape of up to %d dimensions", input->name,
		     ARRAY_MAX_RANK);
	const struct hyperslab whole = array_whole(array);
	if (hyperslab_count(array, &whole) >
	    (input->size - array->begin) / number_size(array->type))
		fail("%s: truncated: it is shorter than its header says", input->name);
	free(header);
	free(name);
	return true;
}
