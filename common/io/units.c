#include "io/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <udunits2.h>

#include "cli/error.h"

/* Loaded on first need: it takes longer than most tools' whole start. */
static ut_system *database(void)
{
	static ut_system *system;
	if (!system) {
		ut_set_error_message_handler(ut_ignore);
		system = ut_read_xml(NULL);
	}
	if (!system)
		fail("cannot read the UDUNITS-2 database (set UDUNITS2_XML_PATH)");
	return system;
}

double units_factor(const char *units, const char *wanted)
{
	if (!units || !*units || !strcmp(units, wanted))
		return 1;
	const char *since = strstr(units, " since ");
	char *bare =
		format_text("%.*s", (int)(since ? (size_t)(since - units) : strlen(units)), units);

	/* By the ratio, since UDUNITS would also convert a unit to its reciprocal. */
	ut_unit *from = ut_parse(database(), ut_trim(bare, UT_UTF8), UT_UTF8);
	ut_unit *to = ut_parse(database(), wanted, UT_UTF8);
	ut_unit *ratio = ut_divide(from, to);
	cv_converter *converter =
		ut_get_converter(ratio, ut_get_dimensionless_unit_one(database()));
	double factor = converter ? cv_convert_double(converter, 1) : NAN;

	cv_free(converter);
	ut_free(ratio);
	ut_free(to);
	ut_free(from);
	free(bare);
	return factor;
}
