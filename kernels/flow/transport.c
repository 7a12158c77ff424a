/*
 * The right-hand side of the Boussinesq equations without the pressure, in flux form:
 *
 *	du/dt = -div(u u - nu grad u) - 2 A g c e_z,	dc/dt = -div(u c - kappa grad c)
 */
#include "stencil.h"

#define FROM(field, offset) get_near(&a->slab, a->from.field, cell, offset)

/*
 * Koren's limiter: from the upwind cell's c to the face's, given the differences of c into and out
 * of that cell. Third order where c is smooth, and zero at an extremum, so c stays in its bounds.
 */
INLINE pack koren(pack in, pack out)
{
	const pack smooth = (1.0F / 6) * in + (1.0F / 3) * out;
	const pack least = smaller(smaller(in, out), smooth),
		   most = larger(larger(in, out), smooth);
	return larger(least, smaller(most, splat(0)));
}

/* The flux of c through the lower (side 0) or upper (side 1) face along `axis`. */
INLINE pack scalar_flux(const struct advance_flow *a, const struct cell *cell, int axis, int side)
{
	const pack speed = FROM(velocity[axis], towards(axis, side));
	const pack below = FROM(c, towards(axis, side - 1)), above = FROM(c, towards(axis, side));
	const pack rise = above - below;
	const pack upwind_rise = where_positive(speed, below - FROM(c, towards(axis, side - 2)),
						FROM(c, towards(axis, side + 1)) - above);
	const pack to_face = koren(upwind_rise, rise);
	return speed * where_positive(speed, below + to_face, above - to_face) -
	       a->diffusivity * a->slab.inverse_cell[axis] * rise;
}

/* Four times the flux of momentum through such a face of a velocity's own cell. Centred means
 * conserve kinetic energy. */
INLINE pack momentum_flux(const struct advance_flow *a, const struct cell *cell, int component,
			  int axis, int side)
{
	const struct offset face = towards(axis, side);
	const pack speeds =
		FROM(velocity[axis], face) + FROM(velocity[axis], moved(face, component, -1));
	const pack below = FROM(velocity[component], moved(face, axis, -1));
	const pack above = FROM(velocity[component], face);
	return speeds * (above + below) -
	       4 * a->viscosity * a->slab.inverse_cell[axis] * (above - below);
}

/*
 * Any function of z may be taken from c, since the pressure balances it. Taking the unmixed state
 * keeps that pressure small, and so its rounding errors.
 */
INLINE pack buoyancy_force(const struct advance_flow *a, const struct cell *cell)
{
	const float unmixed =
		2 * cell->k > a->slab.n[AXIS_Z] + a->slab.above - a->slab.below ? 1 : 0;
	const pack on_face = 0.5F * (get(a->from.c, cell) + FROM(c, towards(AXIS_Z, -1)));
	return a->buoyancy * (on_face - splat(unmixed));
}

/* The stage is summed as an increment, so that a steady value keeps its bits. */
INLINE pack stage_value(const struct advance_flow *a, pack start, pack from, pack loss)
{
	return start + a->weight * (from - start - a->dt * loss);
}

/* Planes are taken in turn, so only the foremost that a stencil reaches is new. */
INLINE void prefetch_inputs(const bool is_2d, const struct advance_flow *a, const struct cell *cell)
{
	const long onward = cell->direction_z * a->slab.plane;
	prefetch(a->from.c + cell->at + 2 * onward);
	prefetch(a->start.c + cell->at);
	EACH_AXIS(axis)
	{
		prefetch(a->from.velocity[axis] + cell->at + onward);
		prefetch(a->start.velocity[axis] + cell->at);
	}
}

STENCIL_KERNEL(advance_flow, .planes = a.planes)
{
	const float *inverse_cell = a->slab.inverse_cell;
	pack loss = splat(0), velocity[AXIS_COUNT];
	prefetch_inputs(is_2d, a, cell);
	EACH_AXIS(axis)
	{
		const pack outflow = scalar_flux(a, cell, axis, 1) - scalar_flux(a, cell, axis, 0);
		loss = loss + inverse_cell[axis] * outflow;
	}
	const pack c = stage_value(a, get(a->start.c, cell), get(a->from.c, cell), loss);

	EACH_AXIS(component)
	{
		loss = component == AXIS_Z ? buoyancy_force(a, cell) : splat(0);
		EACH_AXIS(axis)
		{
			const pack outflow = momentum_flux(a, cell, component, axis, 1) -
					     momentum_flux(a, cell, component, axis, 0);
			loss = loss + 0.25F * inverse_cell[axis] * outflow;
		}
		velocity[component] = stage_value(a, get(a->start.velocity[component], cell),
						  get(a->from.velocity[component], cell), loss);
	}
	if (cell->k == -a->slab.below)
		velocity[AXIS_Z] = splat(0);

	put(&a->slab, a->to.c, cell, c);
	EACH_AXIS(axis)
	{
		put(&a->slab, a->to.velocity[axis], cell, velocity[axis]);
	}
}

STENCIL_KERNEL(cfl_rate, .planes = {0, a.slab.n[AXIS_Z]}, .peak = a.peak)
{
	pack rate = splat(0);
	EACH_AXIS(axis)
	{
		const pack speed = get(a->fluid.velocity[axis], cell);
		prefetch(a->fluid.velocity[axis] + cell->at);
		rate = rate + a->slab.inverse_cell[axis] * larger(speed, splat(0) - speed);
	}
	*peak = larger(*peak, first_values(cell->span, smaller(rate, splat(INFINITY)), 0));
}

STENCIL_KERNEL(scalar_deviation, .planes = {0, a.slab.n[AXIS_Z]}, .peak = a.peak)
{
	const pack signed_gap = get(a->c, cell) - splat(a->middle);
	const pack gap = larger(signed_gap, splat(0) - signed_gap);
	prefetch(a->c + cell->at);
	*peak = larger(*peak, first_values(cell->span, smaller(gap, splat(INFINITY)), 0));
}
