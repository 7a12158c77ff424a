/* Where the two fluids lie at the start: c at the cells' centres, with erf profiles between them.
 */
#ifndef DNS_INITIAL_H
#define DNS_INITIAL_H
#include "dns/ripples.h"

#define FLOW_NAMES "rayleigh-taylor|shear|thermals|current|turbulence"
enum flow_kind {
	RAYLEIGH_TAYLOR, /* heavy above light */
	SHEAR_LAYER, /* light above heavy */
	THERMALS, /* balls of light fluid, low down in heavy */
	GRAVITY_CURRENT, /* heavy fluid fills the middle half of x */
	TURBULENCE, /* light above heavy */
};

/*
 * `thickness` is the interfaces', in m. They are displaced by the ripples; balls instead have radii
 * of about their wavelength. The flow's stratification, if it has one, is added.
 */
void fill_fluids(const struct flow *flow, enum flow_kind kind, struct ripples ripples,
		 double thickness, gsl_rng *random, float *c);

/* Any kind but thermals, with a displacement [y][x] in m, and no stratification. */
void fill_interfaces(const struct flow *flow, enum flow_kind kind, const double *displacement,
		     double thickness, float *c);

#endif
