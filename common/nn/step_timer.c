#include "nn/step_timer.h"

#include "base/error.h"
#include "base/progress.h"

enum { WARM_UP = 2 }; /* steps: the first makes plans, and the second may record a graph */

void step_timer_mark(struct step_timer *step_timer, bool typical)
{
	const double now = seconds_now();
	if (++step_timer->steps > WARM_UP && typical) {
		step_timer->timed++;
		step_timer->seconds += now - step_timer->last;
	}
	step_timer->last = now;
}

void step_timer_report(const struct step_timer *step_timer)
{
	if (step_timer->timed)
		note("%ld steps, at %.5g ms a step", step_timer->steps,
		     1e3 * step_timer->seconds / (double)step_timer->timed);
}
