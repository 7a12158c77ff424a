#include "import/velocity_consistency.h"

#include <math.h>

#include "base/error.h"

#define SAME_PHYSICS 1e-3 /* relative: 9.81 and 9.80665 are one gravity */
#define RISING 0.05 /* a correlation of c' and w' that is more than noise */

static double known_ag(const struct flow *flow)
{
	return isnan(flow->atwood * flow->gravity) ? flow->ag : flow->atwood * flow->gravity;
}

void require_same_physics(const struct flow *flow, const struct flow *velocity)
{
	const struct {
		const char *name;
		double own, other;
	} quantities[] = {{"A", flow->atwood, velocity->atwood},
			  {"g", flow->gravity, velocity->gravity},
			  {"A g", known_ag(flow), known_ag(velocity)}};
	for (size_t i = 0; i < COUNT_OF(quantities); i++)
		if (fabs(quantities[i].other / quantities[i].own - 1) > SAME_PHYSICS)
			fail("%s has %s = %g, but %s has %g, so they are not one flow; if one of "
			     "them is mislabelled, give --atwood and --gravity",
			     flow->name, quantities[i].name, quantities[i].own, velocity->name,
			     quantities[i].other);
}

static void add_level(struct velocity_check *check, const float *c, const float *w, size_t cells)
{
	double n = 0, sum_c = 0, sum_w = 0, cw = 0, cc = 0, ww = 0;
#pragma omp simd reduction(+ : n, sum_c, sum_w, cw, cc, ww)
	for (size_t i = 0; i < cells; i++) {
		const bool both = !isnan(c[i] + w[i]);
		const double a = both ? c[i] : 0, b = both ? w[i] : 0;
		n += both;
		sum_c += a;
		sum_w += b;
		cw += a * b;
		cc += a * a;
		ww += b * b;
	}
	n = fmax(n, 1);
	check->cw += cw - sum_c * sum_w / n;
	check->cc += cc - sum_c * sum_c / n;
	check->ww += ww - sum_w * sum_w / n;
}

void velocity_check_add(struct velocity_check *check, const struct flow *flow,
			const struct frame *frame)
{
	const size_t level = flow->n[AXIS_X] * flow->n[AXIS_Y], cells = flow_cells(flow);
	const float *u = frame->field[FIELD_U], *w = frame->field[FIELD_W];
	const float *v = flow->has[FIELD_V] ? frame->field[FIELD_V] : NULL;
	float peak = check->peak;
	for (size_t i = 0; i < cells; i++) {
		const float square = u[i] * u[i] + w[i] * w[i] + (v ? v[i] * v[i] : 0);
		peak = square > peak ? square : peak;
	}
	check->peak = peak;
	for (size_t first = 0; flow->has[FIELD_C] && first < cells; first += level)
		add_level(check, frame->field[FIELD_C] + first, w + first, level);
}

void velocity_check_report(const struct velocity_check *check, const struct source *velocity)
{
	const char *name = velocity->flow.name;
	note("%s: the peak speed is %.3g m/s", name, sqrtf(check->peak));
	const double correlation = check->cw / sqrt(check->cc * check->ww);
	if (correlation > RISING && isfinite(correlation))
		note("%s: warning: the heavy fluid rises, since the mean of c'w' is positive "
		     "(their correlation is %.2f); unless c is reversed, %s with the other "
		     "--piv-up, or with --piv-flip-v if their y is right",
		     name, correlation,
		     velocity->recorded ? "read the tables"
					: "w points down: import its PIV tables again");
}
