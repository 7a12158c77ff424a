/*
 * Cross-correlates two windows, each with its mean removed and the same taper, so that equal
 * windows give a symmetric peak. Small lags are summed directly; the whole plane comes from FFTs.
 * A three-point Gaussian fit, corrected for the taper, gives the fraction of a pixel.
 */
#include "lab/correlation.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/simd.h"
#include "base/vectorised.h"

enum { NEAR = 2, NEAR_LAGS = 2 * NEAR + 1 };

#define SURE_CORRELATION 0.6F /* a peak this high at a small lag needs no FFT */
#define LEAST_PEAK_RATIO 1.3F /* the highest peak divided by the next */

struct correlator {
	int side, stride; /* a window has a border of zeros, so its rows are longer than its side */
	float *taper; /* [side][stride] */
	float taper_sum;
	float *overlap; /* [side]: the taper's correlation along one axis, by lag */
	float *memory, *window[2];
	float *plane; /* [side][side], by lag modulo the side */
	float complex *spectrum[2];
	fftwf_plan forward, backward;
};

/* The taper is flat in the middle, and falls as a sine over the outer eighths. */
static double taper_at(int i, int side)
{
	const double from_edge = fmin(i + 0.5, side - i - 0.5) / side;
	return sin(M_PI / 2 * fmin(8 * from_edge, 1));
}

struct correlator *correlator_create(size_t side)
{
	const int n = (int)side, stride = (n + NEAR + FLOAT_LANES - 1) / FLOAT_LANES * FLOAT_LANES;
	const size_t margin = (size_t)(NEAR + 1) * stride, window = side * stride + margin;
	struct correlator *c = allocate(1, sizeof *c);
	*c = (struct correlator){.side = n,
				 .stride = stride,
				 .taper = allocate(side * stride, sizeof(float)),
				 .overlap = allocate(side, sizeof(float)),
				 .memory = fftwf_alloc_real(margin + 2 * window),
				 .plane = fftwf_alloc_real(side * side)};
	memset(c->memory, 0, (margin + 2 * window) * sizeof(float));
	for (int k = 0; k < 2; k++) {
		c->window[k] = c->memory + margin + k * window;
		c->spectrum[k] = fftwf_alloc_complex(side * (side / 2 + 1));
	}
	for (int j = 0; j < n; j++)
		for (int i = 0; i < n; i++) {
			const float product = (float)(taper_at(i, n) * taper_at(j, n));
			c->taper_sum += c->taper[j * stride + i] = product;
			c->overlap[abs(i - j)] += i >= j ? product : 0;
		}
	c->forward = fftwf_plan_many_dft_r2c(2, (int[]){n, n}, 1, c->window[0], (int[]){n, stride},
					     1, 0, c->spectrum[0], NULL, 1, 0, FFTW_ESTIMATE);
	c->backward = fftwf_plan_dft_c2r_2d(n, n, c->spectrum[0], c->plane, FFTW_ESTIMATE);
	return c;
}

void correlator_free(struct correlator *c)
{
	fftwf_destroy_plan(c->forward);
	fftwf_destroy_plan(c->backward);
	fftwf_free(c->spectrum[0]);
	fftwf_free(c->spectrum[1]);
	fftwf_free(c->plane);
	fftwf_free(c->memory);
	free(c->overlap);
	free(c->taper);
	free(c);
}

/* Copies a window, minus its mean and tapered, and returns its sum of squares. */
VECTORISED static float load_window(const struct correlator *c, const float *image, size_t stride,
				    float *window)
{
	float8 sum = {0}, squares = {0};
	for (int j = 0; j < c->side; j++)
		for (int i = 0; i < c->side; i += FLOAT_LANES)
			sum += LOAD8(image + j * stride + i) * LOAD8(c->taper + j * c->stride + i);
	const float mean = SUM8(sum) / c->taper_sum;
	for (int j = 0; j < c->side; j++)
		for (int i = 0; i < c->side; i += FLOAT_LANES) {
			const float8 value = (LOAD8(image + j * stride + i) - mean) *
					     LOAD8(c->taper + j * c->stride + i);
			*(float8 *)(window + j * c->stride + i) = value;
			squares += value * value;
		}
	const float total = SUM8(squares);
	/* Below this threshold, the window is blank but for rounding. */
	return total > 1e-8F * mean * mean * c->taper_sum ? total : 0;
}

static float *at_lag(const struct correlator *c, int x, int z)
{
	return c->plane + (z < 0 ? z + c->side : z) * c->side + (x < 0 ? x + c->side : x);
}

VECTORISED static void correlate_near(struct correlator *c)
{
	for (int z = -NEAR; z <= NEAR; z++) {
		const float *a = c->window[0], *b = c->window[1] + z * c->stride - NEAR;
		float8 sum[NEAR_LAGS] = {0};
		for (int row = 0; row < c->side * c->stride; row += c->stride)
			for (int i = row; i < row + c->side; i += FLOAT_LANES)
				for (int x = 0; x < NEAR_LAGS; x++)
					sum[x] += LOAD8(a + i) * LOAD8(b + i + x);
		for (int x = 0; x < NEAR_LAGS; x++)
			*at_lag(c, x - NEAR, z) = SUM8(sum[x]);
	}
}

VECTORISED static void correlate_all(struct correlator *c)
{
	for (int k = 0; k < 2; k++)
		fftwf_execute_dft_r2c(c->forward, c->window[k], c->spectrum[k]);
	float *restrict a = (float *)c->spectrum[0];
	const float *b = (const float *)c->spectrum[1];
	for (int i = 0; i < 2 * c->side * (c->side / 2 + 1); i += 2) { /* a = conj(a) b */
		const float real = a[i] * b[i] + a[i + 1] * b[i + 1];
		a[i + 1] = a[i] * b[i + 1] - a[i + 1] * b[i];
		a[i] = real;
	}
	fftwf_execute(c->backward);
}

struct peak {
	int x, z;
	float height;
};

/* Finds the highest value within `reach` of no shift, outside the 5 x 5 lags around `other`. */
static struct peak highest_peak(const struct correlator *c, int reach, const struct peak *other)
{
	struct peak peak = {0};
	for (int z = -reach; z <= reach; z++)
		for (int x = -reach; x <= reach; x++) {
			const float height = *at_lag(c, x, z);
			if (height > peak.height &&
			    (!other || abs(x - other->x) > NEAR || abs(z - other->z) > NEAR))
				peak = (struct peak){x, z, height};
		}
	return peak;
}

/* Locates the peak along one axis by a Gaussian through three values, or else by a parabola. */
static float subpixel_peak(const struct correlator *c, int lag, float before, float top,
			   float after)
{
	before *= c->overlap[abs(lag)] / (c->overlap[abs(lag - 1)] * top);
	after *= c->overlap[abs(lag)] / (c->overlap[abs(lag + 1)] * top);
	const bool gaussian = before > 0 && after > 0;
	before = gaussian ? logf(before) : before - 1;
	after = gaussian ? logf(after) : after - 1;
	const float offset = (before - after) / (2 * (before + after));
	return (float)lag + (before + after < 0 && fabsf(offset) < 1 ? offset : 0);
}

static bool inside(struct peak peak, int reach)
{
	return peak.height > 0 && abs(peak.x) < reach && abs(peak.z) < reach;
}

bool correlate(struct correlator *c, const float *a, const float *b, size_t stride, bool small,
	       float shift[2])
{
	const float perfect = sqrtf(load_window(c, a, stride, c->window[0])) *
			      sqrtf(load_window(c, b, stride, c->window[1]));
	if (perfect == 0)
		return false;
	struct peak peak = {0};
	if (small) {
		correlate_near(c);
		peak = highest_peak(c, NEAR, NULL);
	}
	if (!inside(peak, NEAR) || peak.height < SURE_CORRELATION * perfect) {
		const int reach = (c->side - 1) / 2;
		correlate_all(c);
		peak = highest_peak(c, reach, NULL);
		if (!inside(peak, reach) ||
		    peak.height < LEAST_PEAK_RATIO * highest_peak(c, reach, &peak).height)
			return false;
	}
	const int x = peak.x, z = peak.z;
	shift[0] = subpixel_peak(c, x, *at_lag(c, x - 1, z), peak.height, *at_lag(c, x + 1, z));
	shift[1] = subpixel_peak(c, z, *at_lag(c, x, z - 1), peak.height, *at_lag(c, x, z + 1));
	return true;
}
