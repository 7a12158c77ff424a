/* Checks plain and transposed convolutions, split or not, against the sums that define them. */
#include <stdlib.h>

#include "base/error.h"
#include "base/random.h"
#include "nn/convolution.h"
#include "nn/split_convolution.h"
#include "tests/devices.h"

enum { IMAGES = 2, CHANNELS = 3, WIDTH = 2 };
enum { IMAGE, ROWS, KERNEL, PARTS };

/* The sum of image x rows x kernel over all patches is linear in each part. Given the other two,
 * its slope in one is a result or a gradient of either layer. */
struct form {
	long count[PARTS];
	float *values[PARTS];
	double *slopes[PARTS];
};

static void add_slopes(struct form *f, struct patching p, long patch, long tap)
{
	long point = patch / VOLUME(p.count);
	for (int axis = 2; axis >= 0; axis--) {
		long index = patch, offset = tap;
		for (int faster = 0; faster < axis; faster++)
			index /= p.count[faster], offset /= p.size[faster];
		point = point * POINTS(p, axis) + index % p.count[axis] * p.stride[axis] +
			offset % p.size[axis];
	}
	for (long row = 0; row < WIDTH; row++) {
		for (long c = 0; c < CHANNELS; c++) {
			const long at[PARTS] = {point * CHANNELS + c, patch * WIDTH + row,
						(row * VOLUME(p.size) + tap) * CHANNELS + c};
			for (int part = 0; part < PARTS; part++) {
				const int one = (part + 1) % PARTS, other = (part + 2) % PARTS;
				f->slopes[part][at[part]] +=
					f->values[one][at[one]] * f->values[other][at[other]];
			}
		}
	}
}

static struct form random_form(struct patching p)
{
	gsl_rng *random = random_stream(1, 0);
	struct form f = {
		.count = {(long)IMAGES * POINTS(p, 0) * POINTS(p, 1) * POINTS(p, 2) * CHANNELS,
			  IMAGES * VOLUME(p.count) * WIDTH, WIDTH * VOLUME(p.size) * CHANNELS}};
	for (int part = 0; part < PARTS; part++) {
		f.values[part] = allocate(f.count[part], sizeof(float));
		f.slopes[part] = allocate(f.count[part], sizeof(double));
		for (long i = 0; i < f.count[part]; i++) /* small integers, whose sums are exact */
			f.values[part][i] = (float)gsl_rng_uniform_int(random, 9) - 4;
	}
	for (long patch = 0; patch < IMAGES * VOLUME(p.count); patch++)
		for (long tap = 0; tap < VOLUME(p.size); tap++)
			add_slopes(&f, p, patch, tap);
	gsl_rng_free(random);
	return f;
}

static struct tensor *given(struct tape *tape, const struct form *f, int part)
{
	const long widths[PARTS] = {CHANNELS, WIDTH, f->count[KERNEL] / WIDTH};
	const long images = part == KERNEL ? 1 : IMAGES;
	struct tensor *t = tape_tensor(tape, F32, images, f->count[part] / images / widths[part],
				       widths[part]);
	tape->device->upload(t->data, f->values[part], f->count[part] * sizeof(float));
	return t;
}

static void expect_slopes(const struct tape *tape, const struct form *f, int part, const void *got)
{
	if (tape_is_dry_run(tape))
		return;
	float *host = allocate(f->count[part], sizeof *host);
	tape->device->download(host, got, f->count[part] * sizeof *host);
	for (long i = 0; i < f->count[part]; i++)
		if (host[i] != f->slopes[part][i])
			ck_abort_msg("value %ld of part %d is %g, not %g", i, part, host[i],
				     f->slopes[part][i]);
	free(host);
}

static void check_layer(struct tape *tape, const struct form *f, struct patching p, int in, int out)
{
	struct tensor *x = given(tape, f, in), *kernel = given(tape, f, KERNEL);
	tape_start(tape);
	struct tensor *y = in == IMAGE ? convolve(tape, x, kernel, p)
				       : convolve_transposed(tape, x, kernel, p, (bool[3]){false});
	expect_slopes(tape, f, out, y->data);
	tape->device->upload(tensor_gradient(tape, y).data, f->values[out],
			     f->count[out] * sizeof(float));
	tape_backward(tape);
	expect_slopes(tape, f, in, x->gradient);
	expect_slopes(tape, f, KERNEL, kernel->gradient);
	tape_release(tape, NULL, NULL);
}

START_TEST(layers_equal_their_sums)
{
	const struct {
		struct patching patching;
		bool split;
	} cases[] = {
		{{{7, 6, 5}, {8, 8, 8}, {4, 4, 4}}, true},
		{{{5, 4, 9}, {8, 8, 4}, {6, 2, 1}}, true}, /* blocks of one plane */
		{{{9, 1, 11}, {8, 1, 8}, {1, 1, 2}}, true},
		{{{9, 11, 1}, {8, 8, 1}, {2, 8, 1}}, true},
		{{{3, 4, 5}, {8, 4, 3}, {6, 4, 2}}, false},
	};
	for (size_t n = 0; n < COUNT_OF(cases); n++) {
		const struct patching p = cases[n].patching;
		const struct form f = random_form(p);
		const struct tensor kernel = {.positions = WIDTH, .width = f.count[KERNEL] / WIDTH};
		ck_assert_int_eq(is_split(choose_splitting(p, &kernel)), cases[n].split);
		for (size_t slab_bytes = 1000; slab_bytes < 1 << 30; slab_bytes *= 10000) {
			struct tape *tape = tape_create(test_device(_i), F32);
			tape->slab_bytes = slab_bytes;
			for (int pass = 0; pass < 2; pass++) {
				if (pass)
					tape_commit(tape, "the test", "another machine");
				check_layer(tape, &f, p, IMAGE, ROWS);
				check_layer(tape, &f, p, ROWS, IMAGE);
			}
			tape_destroy(tape);
		}
		for (int part = 0; part < PARTS; part++)
			free(f.values[part]), free(f.slopes[part]);
	}
}
END_TEST

Suite *test_suite(void)
{
	Suite *suite = suite_create("convolutions");
	add_device_test(suite, layers_equal_their_sums, MAIN_DEVICES);
	return suite;
}
