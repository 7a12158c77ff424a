#include "models/pace.h"

#include "cli/error.h"
#include "cli/progress.h"

enum { WARM_UP = 2 }; /* steps: the first makes plans, and the second may record a graph */

void pace_mark(struct pace *pace, bool typical)
{
	const double now = seconds_now();
	if (++pace->steps > WARM_UP && typical) {
		pace->timed++;
		pace->seconds += now - pace->last;
	}
	pace->last = now;
}

void pace_report(const struct pace *pace)
{
	if (pace->timed)
		note("%ld steps, at %.5g ms a step", pace->steps,
		     1e3 * pace->seconds / (double)pace->timed);
}
