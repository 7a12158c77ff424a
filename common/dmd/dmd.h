/*
 * Exact dynamic mode decomposition (Tu et al. 2014), from the products of the frames alone. With
 * X = U S V* the frames but the last and Y those but the first:
 *
 *	U* Y V S^-1 w = lambda w,	phi = Y V S^-1 w / lambda,	b = Phi^+ x_1
 */
#ifndef DMD_DMD_H
#define DMD_DMD_H
#include <complex.h>
#include <stddef.h>

#define DMD_MAX_FRAMES 2048

struct dmd_settings {
	int rank; /* or 0, to keep this share of the sum of S^2: */
	double energy;
	int delays; /* how many later frames are stacked under each */
};

struct dmd_mode {
	double complex eigenvalue; /* of a conjugate pair, the one above the real axis */
	double energy; /* its share, and its conjugate's */
	double norm; /* of b phi */
	double complex *weights; /* b phi is the sum of the frames times these */
};

struct dmd {
	size_t rank, count;
	double error; /* of the reconstruction, relative */
	struct dmd_mode *mode; /* the most energetic first */
};

/* products[frames][frames] are those of the frames with one another. `name` is for messages. */
struct dmd dmd_fit(const char *name, const double *products, size_t frames,
		   struct dmd_settings settings);
void dmd_free(struct dmd *dmd);

#endif
