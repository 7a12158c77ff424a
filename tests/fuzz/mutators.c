/* Ways to spoil a file that leave enough of it sound to get past the first checks. */
#include <assert.h>
#include <ctype.h>
#include <fcntl.h>
#include <math.h>
#include <netcdf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#include "base/error.h"
#include "base/file_operations.h"
#include "tests/fuzz/fuzz.h"

enum { BYTES, TEXT, PICKLE, NETCDF }; /* as MUTATORS lists them */
enum { ROOM = 1 << 21, HEADER = 1024, LONGEST_PIECE = 4096 };

static unsigned short state[3];
static char data[ROOM];
static size_t size;

static size_t below(size_t limit)
{
	return limit ? (size_t)(erand48(state) * (double)limit) : 0;
}

#define ANY(array) (array)[below(COUNT_OF(array))]

/* clang-format off */
static const double numbers[] = {0, 1, -1, 2, 3, 0.5, 255, 65536, 0x1p31 - 1, 0x1p31, 0x1p32, 0x1p62,
	1e-300, 1e-30, 1e30, 1e300, -1e300, NAN, INFINITY};
static const char *const words[] = {"", "0", "1", "-1", "2", "65536", "2147483647", "4294967296",
	"99999999999999999999", "1e-320", "1e308", "-1e308", "1e999", "nan", "inf", "null", "true", "%s%n",
	"\n", "\r", "\t", " ", ",", ";", ":", "=", "#", "\"", "'", "[", "]", "{}", "[]", "-", "&a ", "*a",
	"\xff\xfe", "\xc3"};
static const char *const names[] = {"c", "u", "v", "w", "x", "y", "z", "t", "time", "depth", "rho", "b",
	"density", "velocity", "channel", "trajectory", "units", "positive", "boundary", "axis",
	"coordinates", "bounds", "scale_factor", "add_offset", "missing_value", "valid_range", "atwood",
	"gravity", "height", "stratification", "mm", "percent", "down", "wall", "days since 1-1-1"};
/* clang-format on */

/* Headers are at a file's start or, in TIFF and zip, at its end. */
static size_t any_place(void)
{
	const size_t near = below(size < HEADER ? size : HEADER);
	const size_t places[] = {near, near, near, size - 1 - near, below(size / 8), below(size)};
	return ANY(places);
}

/* Puts a piece in place of `length` bytes. */
static void replace(size_t at, size_t length, const char *piece, size_t piece_length)
{
	char copy[LONGEST_PIECE];
	piece_length = piece_length < sizeof copy ? piece_length : sizeof copy;
	memcpy(copy, piece, piece_length);
	memmove(data + at + piece_length, data + at + length, size - at - length);
	memcpy(data + at, copy, piece_length);
	size += piece_length - length;
}

static void change_bytes(void)
{
	const size_t at = any_place(), width = (size_t)1 << below(4);
	const uint64_t whole = ((uint64_t)1 << below(8 * width)) - below(3);
	const bool big_endian = below(2);
	switch (below(8)) {
	case 0:
	case 1:
		for (size_t i = 0; i < width && at / width * width + i < size; i++)
			data[at / width * width + i] =
				(char)(whole >> 8 * (big_endian ? width - 1 - i : i));
		break;
	case 2:
		data[at] = (char)(data[at] ^ 1 << below(8));
		break;
	case 3:
		data[at] = (char)(data[at] + (below(2) ? 1 : -1));
		break;
	case 4:
		data[at] = (char)('0' + below(10));
		break;
	case 5:
		data[at] = data[any_place()];
		break;
	default:
		if (below(8))
			data[at] = (char)below(256);
		else
			size = at + 1;
	}
}

static bool in_word(char letter)
{
	return isalnum((unsigned char)letter) || letter == '.' || letter == '_';
}

static bool in_line(char letter)
{
	return letter != '\n';
}

/* Moves `at` back to the start of its word or line, and returns the length of that. */
static size_t widen(size_t *at, bool (*within)(char))
{
	size_t end = *at;
	while (*at && within(data[*at - 1]))
		--*at;
	while (end < size && within(data[end]))
		end++;
	return end - *at;
}

static void change_text(void)
{
	bool (*unit)(char) = below(3) ? in_word : in_line;
	size_t at = any_place(), other = any_place();
	const size_t length = widen(&at, unit), other_length = widen(&other, unit);
	const char *word = ANY(words);
	switch (below(6)) {
	case 0:
		change_bytes();
		break;
	case 1:
		replace(at, length, data + other, other_length);
		break;
	case 2:
		replace(at, 0, data + other, other_length + (other + other_length < size));
		break;
	case 3:
		replace(at + length, 0, word, strlen(word));
		break;
	default:
		replace(at, length, word, strlen(word));
	}
}

/* Within its archive, so that the checksum is right. */
static void change_pickle(const char *file)
{
	zip_t *archive = zip_open(file, 0, NULL);
	const zip_int64_t index = zip_name_locate(archive, "data.pkl", ZIP_FL_NODIR);
	zip_file_t *entry = zip_fopen_index(archive, index, 0);
	size = zip_fread(entry, data, ROOM);
	zip_fclose(entry);
	change_bytes();
	zip_file_replace(archive, index, zip_source_buffer(archive, data, size, 0), 0);
	zip_close(archive);
}

static void change_attribute(int file, int variable)
{
	char name[NC_MAX_NAME + 1];
	int count = 0;
	nc_inq_varnatts(file, variable, &count);
	if (!below(3) || nc_inq_attname(file, variable, (int)below(count), name))
		snprintf(name, sizeof name, "%s", ANY(names));
	size_t length = 1;
	nc_inq_attlen(file, variable, name, &length);
	nc_del_att(file, variable, name);
	const char *text = below(2) ? ANY(names) : ANY(words);
	const double values[] = {ANY(numbers), ANY(numbers), ANY(numbers), ANY(numbers)};
	if (!below(3))
		nc_put_att_text(file, variable, name, strlen(text), text);
	else if (below(5))
		nc_put_att_double(file, variable, name, NC_DOUBLE,
				  length <= 4 && below(4) ? length : below(4), values);
}

static void change_value(int file, int variable)
{
	int ndim = 0, dimension[NC_MAX_VAR_DIMS];
	size_t index[NC_MAX_VAR_DIMS];
	nc_inq_var(file, variable, NULL, NULL, &ndim, dimension, NULL);
	for (int d = 0; d < ndim; d++) {
		nc_inq_dimlen(file, dimension[d], &index[d]);
		index[d] = below(index[d]);
	}
	nc_del_att(file, variable, "crc32");
	nc_enddef(file);
	nc_put_var1_double(file, variable, index, &ANY(numbers));
}

static void add_variable(int file, int dimensions)
{
	int shape[3] = {0}, ndim = (int)below(COUNT_OF(shape) + 1);
	size_t count = 1, length = 0;
	for (int d = 0; d < ndim; d++, count *= length)
		nc_inq_dimlen(file, shape[d] = (int)below(dimensions), &length);
	if (count < ROOM) /* the library fills it */
		nc_def_var(file, ANY(names), NC_BYTE + (int)below(6), ndim, shape, &(int){0});
}

/* It stays valid netCDF, but says other things. The library may decline a change. */
static void change_netcdf(const char *name)
{
	int file = 0, dimensions = 0, variables = 0;
	if (nc_open(name, NC_WRITE, &file))
		abort();
	nc_inq(file, &dimensions, &variables, NULL, NULL);
	nc_redef(file);
	const int variable = (int)below(variables);
	switch (below(8)) {
	case 0:
		nc_rename_var(file, variable, ANY(names));
		break;
	case 1:
		nc_rename_dim(file, (int)below(dimensions), ANY(names));
		break;
	case 2:
		add_variable(file, dimensions);
		break;
	case 3:
	case 4:
		change_value(file, variable);
		break;
	default:
		change_attribute(file, below(2) ? NC_GLOBAL : variable);
	}
	nc_close(file);
}

void mutate(int mutator, unsigned seed, const char *sample, const char *mutant)
{
	const uint64_t spread = (seed + 1) * 0x9e3779b97f4a7c15 >> 16;
	memcpy(state, &spread, sizeof state);
	const size_t changes = 1 + below(3);

	const int from = open(sample, O_RDONLY | O_CLOEXEC), to = creat(mutant, 0666);
	size = read(from, data, ROOM);
	assert(size > 0 && size < ROOM / 2);
	for (size_t i = 0; i < changes && size && mutator <= TEXT; i++)
		(mutator == TEXT ? change_text : change_bytes)();
	write_all(to, mutant, data, size);
	close(from);
	close(to);
	for (size_t i = 0; i < changes && mutator > TEXT; i++)
		(mutator == PICKLE ? change_pickle : change_netcdf)(mutant);
}
