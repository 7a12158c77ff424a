/* What a PIV table's columns mean, from its header and the user's flags. */
#ifndef IMPORT_PIV_DIALECT_H
#define IMPORT_PIV_DIALECT_H
#include "import/piv_table.h"
#include "io/delimited.h"

enum piv_role {
	PIV_X,
	PIV_Y,
	PIV_U,
	PIV_V,
	PIV_VALID, /* above 0 for a good vector: TSI's CHC, PIVlab's type, DaVis's isValid */
	PIV_FLAGS, /* OpenPIV's: 1 for a bad vector, 2 for one interpolated */
	PIV_MASK, /* not 0 where there is no fluid */
	PIV_ROLES,
	PIV_QUANTITIES = PIV_VALID,
};

struct piv_dialect {
	int column[PIV_ROLES]; /* -1 if there is none */
	double factor[PIV_QUANTITIES]; /* to SI, with z up */
	size_t rows; /* that the header promises, or 0 */
};

/* Fails, naming the flag, if the table leaves anything open. */
struct piv_dialect piv_dialect_of(const struct delimited *table, const struct piv_options *options);

#endif
