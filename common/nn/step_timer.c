/* Times steps by the wall clock, leaving out the first few. */
#include "nn/step_timer.h"

#include "base/error.h"
#include "base/progress.h"

enum { WARM_UP = 2 }; /* steps: the first makes plans, and the second may record a graph */

void step_timer_mark(struct step_timer *timer, bool typical)
{
	const double now = seconds_now();
	if (++timer->steps > WARM_UP && typical) {
		timer->timed++;
		timer->seconds += now - timer->last;
	}
	timer->last = now;
}

void step_timer_report(const struct step_timer *timer)
{
	if (timer->timed)
		note("%ld steps, at %.5g ms a step", timer->steps,
		     1e3 * timer->seconds / (double)timer->timed);
}
