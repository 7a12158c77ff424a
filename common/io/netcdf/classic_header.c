/* Follows the netCDF User's Guide, "File Format Specifications", and its CDF-5 form. */
#include "io/netcdf/classic_header.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { MAGIC_SIZE = 4, MAX_LIST = 1 << 20, MAX_RANK = 1024 };

struct parser {
	struct classic *file;
	struct input *input;
	uint64_t at;
	uint64_t dimensions, *length; /* 0 is the record dimension's */
};

static void require(const struct input *input, bool sound)
{
	if (!sound)
		fail("%s: its netCDF header is damaged", input ? input->name : "the output");
}

void classic_extend(struct classic *classic, struct input *input, uint64_t size)
{
	if (size <= classic->head_size)
		return;
	assert(input); /* a header in memory is whole */
	require(input, size <= CLASSIC_MAX_HEAD);
	size_t more = size - classic->head_size;
	classic->head = reallocate(classic->head, size, 1);
	if (input_read(input, classic->head_size, classic->head + classic->head_size, more) < more)
		fail("%s: truncated: it ends within its header", input->name);
	classic->head_size = size;
}

/* a * b + c, which must be a possible offset. */
static uint64_t offset(const struct parser *parser, uint64_t a, uint64_t b, uint64_t c)
{
	require(parser->input, (double)a * (double)b + (double)c < 0x1p62);
	return a * b + c;
}

static uint64_t padded(uint64_t size)
{
	return (size + 3) & ~(uint64_t)3;
}

static void skip(struct parser *parser, uint64_t count, uint64_t size)
{
	parser->at = padded(offset(parser, count, size, parser->at));
	classic_extend(parser->file, parser->input, parser->at);
}

static uint64_t integer(struct parser *parser, unsigned size)
{
	skip(parser, 1, size);
	uint64_t value = 0;
	for (uint64_t i = parser->at - size; i < parser->at; i++)
		value = value << 8 | parser->file->head[i];
	return value;
}

static uint64_t count(struct parser *parser)
{
	return integer(parser, parser->file->version == 5 ? 8 : 4);
}

static uint64_t list_length(struct parser *parser)
{
	integer(parser, 4); /* the tag */
	uint64_t length = count(parser);
	require(parser->input, length <= MAX_LIST);
	return length;
}

static uint64_t type_size(struct parser *parser)
{
	static const uint64_t sizes[] = {0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
	uint64_t type = integer(parser, 4);
	require(parser->input, type && type < COUNT_OF(sizes));
	return sizes[type];
}

static void skip_name(struct parser *parser)
{
	uint64_t length = count(parser);
	require(parser->input, length <= 256); /* NC_MAX_NAME, the size of every caller's buffer */
	skip(parser, length, 1);
}

static void skip_attributes(struct parser *parser)
{
	for (uint64_t left = list_length(parser); left; left--) {
		skip_name(parser);
		uint64_t size = type_size(parser);
		skip(parser, count(parser), size);
	}
}

static struct classic_variable variable(struct parser *parser)
{
	struct classic_variable variable = {.size = 1};
	skip_name(parser);
	uint64_t ndim = count(parser);
	require(parser->input, ndim <= MAX_RANK);
	for (; ndim; ndim--) {
		uint64_t id = count(parser);
		require(parser->input, id < parser->dimensions);
		if (parser->length[id])
			variable.size = offset(parser, variable.size, parser->length[id], 0);
		else
			variable.in_records = true;
	}
	skip_attributes(parser);
	variable.size = offset(parser, variable.size, type_size(parser), 0);
	count(parser); /* the size again, capped at 32 bits in the older formats */
	variable.begin = integer(parser, parser->file->version == 1 ? 4 : 8);
	return variable;
}

static void parse_variables(struct parser *parser)
{
	struct classic *file = parser->file;
	uint64_t variables = list_length(parser);
	file->variable = allocate(variables, sizeof *file->variable);
	for (uint64_t id = 0; id < variables; id++) {
		struct classic_variable next = file->variable[id] = variable(parser);
		uint64_t end = offset(parser, 1, next.begin, next.size);
		if (!next.in_records) {
			file->end = end > file->end ? end : file->end;
		} else if (!file->record_size) {
			file->records_begin = next.begin;
			file->record_size = next.size; /* a lone record variable is not padded */
		} else {
			file->record_size =
				padded(offset(parser, 1, padded(file->record_size), next.size));
		}
	}
	if (file->record_size)
		file->end = offset(parser, file->records, file->record_size, file->records_begin);
}

static struct classic parse(struct classic file, struct input *input)
{
	if (file.head_size < MAGIC_SIZE || memcmp(file.head, "CDF", 3) != 0)
		return file;
	file.version = file.head[3];
	if (file.version != 1 && file.version != 2 && file.version != 5) {
		file.version = 0;
		return file;
	}

	struct parser parser = {.file = &file, .input = input, .at = MAGIC_SIZE};
	file.records = count(&parser);
	parser.dimensions = list_length(&parser);
	parser.length = allocate(parser.dimensions, sizeof *parser.length);
	for (uint64_t id = 0; id < parser.dimensions; id++) {
		skip_name(&parser);
		parser.length[id] = count(&parser);
	}
	skip_attributes(&parser);
	parse_variables(&parser);
	free(parser.length);
	return file;
}

struct classic classic_read(struct input *input)
{
	struct classic file = {.head = allocate(MAGIC_SIZE, 1)};
	file.head_size = input_read(input, 0, file.head, MAGIC_SIZE);
	return parse(file, input);
}

struct classic classic_parse(void *head, size_t size)
{
	return parse((struct classic){.head = head, .head_size = size}, NULL);
}

uint64_t classic_whole_records(const struct classic *classic, uint64_t size)
{
	if (!classic->record_size || size >= classic->end)
		return classic->records;
	return size < classic->records_begin
		       ? 0
		       : (size - classic->records_begin) / classic->record_size;
}

void classic_free(struct classic *classic)
{
	free(classic->head);
	free(classic->variable);
	*classic = (struct classic){0};
}
