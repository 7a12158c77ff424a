/* Exact DMD by the method of snapshots, in the notation of dmd.h. */
#include "dmd/dmd.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <stdlib.h>

#include "base/error.h"

/* Below this fraction of the largest S^2 lies only rounding error. */
static const double rounding = 1e-13;
static const double no_eigenvalue = 1e-8;

/* The snapshots, after any frames of zeros and with their delays. X and Y have n frames each. */
struct problem {
	const char *name;
	const double *gram;
	size_t frames, first, n;
	gsl_matrix *stacked; /* the Gram matrix of the n + 1 stacked frames */
	gsl_matrix *basis; /* V S^-1: [n][rank] */
	gsl_matrix *images; /* the Gram matrix of Y basis, whose span holds the modes */
	gsl_matrix *axes; /* the combinations of Y basis that are orthonormal */
};

static gsl_matrix *times(CBLAS_TRANSPOSE_t left, const gsl_matrix *a, const gsl_matrix *b)
{
	gsl_matrix *product = gsl_matrix_calloc(left == CblasTrans ? a->size2 : a->size1, b->size2);
	gsl_blas_dgemm(left, CblasNoTrans, 1, a, b, 0, product);
	return product;
}

/* Returns basis^T G basis, where G is the n x n block of `stacked` at this row and column. */
static gsl_matrix *projected(const struct problem *p, size_t row, size_t column)
{
	const gsl_matrix_view block = gsl_matrix_submatrix(p->stacked, row, column, p->n, p->n);
	gsl_matrix *half = times(CblasNoTrans, &block.matrix, p->basis);
	gsl_matrix *whole = times(CblasTrans, p->basis, half);
	gsl_matrix_free(half);
	return whole;
}

/* Given the Gram matrix of some vectors, returns as columns the combinations of them that are
 * orthonormal, truncated to the rank or energy in the settings. */
static gsl_matrix *orthonormalise(const gsl_matrix *gram, struct dmd_settings settings)
{
	const size_t n = gram->size1;
	gsl_matrix *copy = gsl_matrix_alloc(n, n), *axes = gsl_matrix_alloc(n, n);
	gsl_vector *squares = gsl_vector_alloc(n);
	gsl_eigen_symmv_workspace *work = gsl_eigen_symmv_alloc(n);
	gsl_matrix_memcpy(copy, gram);
	gsl_eigen_symmv(copy, squares, axes, work);
	gsl_eigen_symmv_sort(squares, axes, GSL_EIGEN_SORT_VAL_DESC);

	const double *square = squares->data, wanted = settings.energy * gsl_blas_dasum(squares);
	size_t rank = 1;
	for (double kept = square[0];
	     rank < n && square[rank] > rounding * square[0] &&
	     (settings.rank ? rank < (size_t)settings.rank : kept < wanted);)
		kept += square[rank++];
	gsl_matrix *basis = gsl_matrix_alloc(n, rank);
	for (size_t i = 0; i < n; i++)
		for (size_t j = 0; j < rank; j++)
			gsl_matrix_set(basis, i, j, gsl_matrix_get(axes, i, j) / sqrt(square[j]));
	gsl_eigen_symmv_free(work);
	gsl_vector_free(squares);
	gsl_matrix_free(axes);
	gsl_matrix_free(copy);
	return basis;
}

static struct problem set_up_problem(const char *name, const double *gram, size_t frames,
				     struct dmd_settings settings)
{
	struct problem p = {name, gram, frames, .first = 0};
	while (p.first < frames && gram[p.first * (frames + 1)] == 0)
		p.first++;
	const size_t delays = (size_t)settings.delays;
	if (frames - p.first < delays + 2)
		fail("%s: the field is not zero in %zu frames, but a decomposition needs %zu", name,
		     frames - p.first, delays + 2);
	if (p.first)
		note("%s: passing over the first %zu of its frames, where the field is zero", name,
		     p.first);
	p.n = frames - p.first - delays - 1;

	p.stacked = gsl_matrix_calloc(p.n + 1, p.n + 1);
	const gsl_matrix_const_view all = gsl_matrix_const_view_array(gram, frames, frames);
	for (size_t at = p.first; at <= p.first + delays; at++) {
		const gsl_matrix_const_view later =
			gsl_matrix_const_submatrix(&all.matrix, at, at, p.n + 1, p.n + 1);
		gsl_matrix_add(p.stacked, &later.matrix);
	}
	const gsl_matrix_view of_x = gsl_matrix_submatrix(p.stacked, 0, 0, p.n, p.n);
	p.basis = orthonormalise(&of_x.matrix, settings);
	if (p.basis->size2 < (size_t)settings.rank)
		note("%s: its rank is %zu, which is less than --rank", name, p.basis->size2);
	p.images = projected(&p, 1, 1);
	if (!(gsl_matrix_max(p.images) > 0))
		fail("%s: the field vanishes after one frame, so there are no modes", name);
	p.axes = orthonormalise(p.images, (struct dmd_settings){.energy = INFINITY});
	return p;
}

/* GSL's complex numbers are laid out as C's own. */
static double complex *element(gsl_matrix_complex *matrix, size_t row, size_t column)
{
	return (double complex *)gsl_matrix_complex_ptr(matrix, row, column);
}

/* Returns each mode as a column w / lambda of coefficients of Y basis, and gives its eigenvalue. */
static gsl_matrix_complex *find_modes(const struct problem *p, double complex *eigenvalues)
{
	const size_t rank = p->basis->size2;
	gsl_matrix *reduced = projected(p, 0, 1);
	gsl_vector_complex_view values = gsl_vector_complex_view_array((double *)eigenvalues, rank);
	gsl_matrix_complex *vectors = gsl_matrix_complex_alloc(rank, rank);
	gsl_eigen_nonsymmv_workspace *work = gsl_eigen_nonsymmv_alloc(rank);
	if (gsl_eigen_nonsymmv(reduced, &values.vector, vectors, work))
		fail("%s: the eigenvalues did not converge; try another --rank", p->name);
	gsl_eigen_nonsymmv_sort(&values.vector, vectors, GSL_EIGEN_SORT_ABS_DESC);

	size_t count = 0; /* where Y has a lower rank than X, the least are zero but for rounding */
	while (count < p->axes->size2 && cabs(eigenvalues[count]) > no_eigenvalue)
		count++;
	if (!count)
		fail("%s: no frame bears any relation to the one before, so there are no modes",
		     p->name);
	gsl_matrix_complex *modes = gsl_matrix_complex_alloc(rank, count);
	for (size_t i = 0; i < rank; i++)
		for (size_t j = 0; j < count; j++)
			*element(modes, i, j) = *element(vectors, i, j) / eigenvalues[j];
	gsl_eigen_nonsymmv_free(work);
	gsl_matrix_complex_free(vectors);
	gsl_matrix_free(reduced);
	return modes;
}

static gsl_matrix_complex *real_times(const gsl_matrix *a, gsl_matrix_complex *b)
{
	gsl_matrix_complex *product = gsl_matrix_complex_calloc(a->size1, b->size2);
	const gsl_matrix_view from = gsl_matrix_view_array(b->data, b->size1, 2 * b->size2);
	gsl_matrix_view to = gsl_matrix_view_array(product->data, a->size1, 2 * b->size2);
	gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, a, &from.matrix, 0, &to.matrix);
	return product;
}

/* The modes and the frames along orthonormal axes of the modes' span: [axis][mode or frame]. */
struct coordinates {
	gsl_matrix_complex *modes;
	gsl_matrix *frames;
};

static struct coordinates find_coordinates(const struct problem *p, gsl_matrix_complex *modes)
{
	const gsl_matrix_view of_y = gsl_matrix_submatrix(p->stacked, 1, 0, p->n, p->n + 1);
	gsl_matrix *projections = times(CblasTrans, p->basis, &of_y.matrix);
	gsl_matrix *onto_axes = times(CblasTrans, p->axes, p->images);
	const struct coordinates coordinates = {real_times(onto_axes, modes),
						times(CblasTrans, p->axes, projections)};
	gsl_matrix_free(onto_axes);
	gsl_matrix_free(projections);
	return coordinates;
}

/* Allocates and returns the amplitudes b, fitted to the first frame by least squares. */
static double complex *fit_amplitudes(struct coordinates in)
{
	const size_t axes = in.modes->size1, count = in.modes->size2;
	double complex *amplitudes = allocate(count, sizeof *amplitudes);
	gsl_vector_complex_view b = gsl_vector_complex_view_array((double *)amplitudes, count);
	gsl_matrix_complex *factors = gsl_matrix_complex_alloc(axes, count);
	gsl_vector_complex *tau = gsl_vector_complex_alloc(count);
	gsl_vector_complex *first = gsl_vector_complex_calloc(axes);
	gsl_vector_complex *residual = gsl_vector_complex_alloc(axes);
	for (size_t i = 0; i < axes; i++)
		first->data[2 * i] = gsl_matrix_get(in.frames, i, 0);
	gsl_matrix_complex_memcpy(factors, in.modes);
	gsl_linalg_complex_QR_decomp(factors, tau);
	gsl_linalg_complex_QR_lssolve(factors, tau, first, &b.vector, residual);
	gsl_vector_complex_free(residual);
	gsl_vector_complex_free(first);
	gsl_vector_complex_free(tau);
	gsl_matrix_complex_free(factors);
	return amplitudes;
}

/* Evolves the modes across the record. Sums each one's energy, and returns the relative error. */
static double reconstruct(const struct problem *p, struct coordinates in,
			  const double complex *eigenvalues, const double complex *amplitudes,
			  double *energies)
{
	const size_t axes = in.modes->size1, count = in.modes->size2;
	double complex *now = allocate(count, sizeof *now);
	double total = 0, missed = 0;
	for (size_t k = 0; k <= p->n; k++) {
		for (size_t j = 0; j < count; j++)
			now[j] = k ? now[j] * eigenvalues[j] : amplitudes[j];
		total += gsl_matrix_get(p->stacked, k, k);
		missed += gsl_matrix_get(p->stacked, k, k);
		for (size_t i = 0; i < axes; i++) {
			const double truth = gsl_matrix_get(in.frames, i, k);
			double rebuilt = 0;
			for (size_t j = 0; j < count; j++) {
				const double complex part = *element(in.modes, i, j) * now[j];
				rebuilt += creal(part);
				energies[j] += creal(part * conj(part));
			}
			missed += (rebuilt - truth) * (rebuilt - truth) - truth * truth;
		}
	}
	free(now);
	if (!isfinite(missed))
		fail("%s: a mode grows without bound over the record; try a smaller --rank",
		     p->name);
	return sqrt(fmax(missed, 0) / total);
}

static double norm_of(const struct problem *p, const double complex *weights)
{
	double sum = 0;
	for (size_t i = 0; i < p->frames; i++)
		for (size_t j = 0; j < p->frames; j++)
			sum += p->gram[i * p->frames + j] * creal(conj(weights[i]) * weights[j]);
	return sqrt(fmax(sum, 0));
}

static int by_energy(const void *a, const void *b)
{
	const double x = ((const struct dmd_mode *)a)->energy,
		     y = ((const struct dmd_mode *)b)->energy;
	return (x < y) - (x > y);
}

struct dmd dmd_fit(const char *name, const double *gram, size_t frames,
		   struct dmd_settings settings)
{
	gsl_error_handler_t *handler = gsl_set_error_handler_off();
	const struct problem p = set_up_problem(name, gram, frames, settings);
	struct dmd dmd = {.rank = p.basis->size2,
			  .mode = allocate(p.basis->size2, sizeof *dmd.mode)};
	double complex *eigenvalues = allocate(dmd.rank, sizeof *eigenvalues);
	double *energies = allocate(dmd.rank, sizeof *energies), total = 0;

	gsl_matrix_complex *modes = find_modes(&p, eigenvalues), *of_y = real_times(p.basis, modes);
	const struct coordinates coordinates = find_coordinates(&p, modes);
	double complex *amplitudes = fit_amplitudes(coordinates);
	dmd.error = reconstruct(&p, coordinates, eigenvalues, amplitudes, energies);

	for (size_t j = 0; j < modes->size2; j++)
		total += energies[j];
	for (size_t j = 0; j < modes->size2; j++) {
		if (cimag(eigenvalues[j]) < 0)
			continue;
		double complex *weights = allocate(frames, sizeof *weights);
		for (size_t k = 0; k < p.n; k++)
			weights[p.first + 1 + k] = amplitudes[j] * *element(of_y, k, j);
		const double energy = (cimag(eigenvalues[j]) > 0 ? 2 : 1) * energies[j] / total;
		dmd.mode[dmd.count++] =
			(struct dmd_mode){eigenvalues[j], energy, norm_of(&p, weights), weights};
	}
	qsort(dmd.mode, dmd.count, sizeof *dmd.mode, by_energy);

	free(amplitudes);
	free(energies);
	free(eigenvalues);
	gsl_matrix_complex_free(coordinates.modes);
	gsl_matrix_free(coordinates.frames);
	gsl_matrix_complex_free(of_y);
	gsl_matrix_complex_free(modes);
	gsl_matrix_free(p.axes);
	gsl_matrix_free(p.images);
	gsl_matrix_free(p.basis);
	gsl_matrix_free(p.stacked);
	gsl_set_error_handler(handler);
	return dmd;
}

void dmd_free(struct dmd *dmd)
{
	for (size_t j = 0; j < dmd->count; j++)
		free(dmd->mode[j].weights);
	free(dmd->mode);
}
