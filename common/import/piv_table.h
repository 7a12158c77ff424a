/* One table of PIV vectors, as OpenPIV, PIVlab, DaVis or TSI Insight writes it. */
#ifndef IMPORT_PIV_TABLE_H
#define IMPORT_PIV_TABLE_H
#include <stdbool.h>
#include <stddef.h>

enum piv_up { PIV_Y_UP, PIV_Y_DOWN, PIV_Y_UNSAID };
#define PIV_UP_CHOICES "y|-y"

/* What the user says of the tables. It overrides them; NULL and 0 mean "not said". */
struct piv_options {
	const char *columns, *units;
	enum piv_up up;
	bool mirror, zero_holes;
	double pixel; /* m */
	double pair_delay, interval; /* s: within a pair of images, and between tables */
};

struct vector {
	double place[2]; /* m: x, and z upward */
	float velocity[2]; /* m/s: u, and w upward; both NAN if the table rejects it */
};

struct vectors {
	size_t count;
	struct vector *item; /* for free() */
};

struct vectors piv_table_read(const char *name, const struct piv_options *options);

#endif
