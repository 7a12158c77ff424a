/* Initial conditions: heavy fluid at rest above light, with a rippled, diffuse interface between.
 */
#ifndef DNS_INITIAL_H
#define DNS_INITIAL_H
#include "io/flow.h"

/* A ring of horizontal modes with equal amplitudes and random phases. With k = 2 pi k0 / H: */
struct ripples {
	double k0; /* the ring's radius, as waves in a length H */
	double bandwidth; /* its width over its radius */
	double steepness; /* k times the rms displacement */
	double reynolds; /* sqrt(A g k) / (nu k^2) */
};

/* The paper's two simulations, each in a cube. */
struct preset {
	size_t cells; /* along an edge */
	struct ripples ripples;
};
#define PRESET_NAMES "dns128|dns256"
extern const struct preset presets[2];

/* A preset's k0 if the flow's grid holds the ring; otherwise, with a note, one that it does. */
double fitting_k0(const struct flow *flow, const struct preset *preset, double bandwidth);

double ripple_viscosity(const struct flow *flow, struct ripples ripples);

/*
 * The interface's displacement [y][x] in m, for free(). A seed gives each mode the same phase on
 * any grid and in any units. Modes too short for the grid are left out, with a note.
 */
double *annular_interface(const struct flow *flow, struct ripples ripples, unsigned long seed);

/* c = (1 + erf((z - midplane - displacement) / thickness)) / 2, at the cells' centres. */
void fill_layers(const struct flow *flow, const double *displacement, double thickness, float *c);

#endif
