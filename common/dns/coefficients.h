/* A fluid's viscosity and diffusivity, as the command line changes them. */
#ifndef DNS_COEFFICIENTS_H
#define DNS_COEFFICIENTS_H
#include <math.h>

#include "io/flow.h"

/* NAN is not given. */
struct coefficients {
	double viscosity, diffusivity; /* m2/s */
	double schmidt; /* viscosity over diffusivity */
};
#define NO_COEFFICIENTS \
	{ \
		NAN, NAN, NAN \
	}

/* clang-format off */
#define OPT_COEFFICIENTS(p) \
	OPT_REAL("viscosity", &(p)->viscosity, 0, SI_MAX, "NU", \
		 "kinematic viscosity, in m2/s; alone, it keeps the Schmidt number"), \
	OPT_REAL("diffusivity", &(p)->diffusivity, 0, SI_MAX, "KAPPA", \
		 "diffusivity of c, in m2/s; alone, it keeps the viscosity"), \
	OPT_REAL("schmidt", &(p)->schmidt, SI_MIN, SI_MAX, "SC", \
		 "Schmidt number, NU / KAPPA; alone, it keeps the viscosity")
/* clang-format on */

/* Fills in the third where two are given. A usage error if all three are, and they disagree. */
struct coefficients coefficients_complete(struct coefficients given);

/* Gives the flow complete coefficients. Its own viscosity must be known, unless they have one. */
void coefficients_apply(struct coefficients given, struct flow *flow);

#endif
