/* rti-gen-ic: an initial condition for Rayleigh-Taylor mixing. */
#include <math.h>
#include <stdlib.h>

#include "cli/error.h"
#include "cli/memory.h"
#include "dns/initial.h"

#define EARTH_GRAVITY 9.81

static double given_or(double given, double otherwise)
{
	return given > 0 ? given : otherwise;
}

static struct flow describe_box(const struct preset *preset, const char *grid, const char *size)
{
	struct flow flow = flow_blank();
	double length[AXIS_COUNT] = {NAN, NAN, given_or(shared.input.height, 1)};
	flow.name = "--grid";
	flow.n[AXIS_X] = flow.n[AXIS_Y] = flow.n[AXIS_Z] = preset->cells;
	if (grid)
		parse_grid("--grid", grid, flow.n);
	if (size)
		parse_size("--size", size, length);
	if (size && isnan(length[AXIS_Y]) && !flow_is_plane(&flow))
		usage_error("--size %s has two lengths, but the grid is 3D", size);
	const double cube = length[AXIS_Z] / (double)flow.n[AXIS_Z];
	for (int axis = 0; axis < AXIS_COUNT; axis++) {
		flow.cell[axis] = given_or(length[axis] / (double)flow.n[axis], cube);
		flow.has[FIELD_U + axis] = flow.n[axis] > 1;
	}
	flow.has[FIELD_C] = flow.has_faces = true;
	flow.frames = 1;
	flow.height = given_or(shared.input.height, length[AXIS_Z]);
	flow.gravity = given_or(shared.input.gravity, EARTH_GRAVITY);
	flow.atwood = given_or(shared.input.atwood, 1 / EARTH_GRAVITY);
	flow_check_grid(&flow);
	return flow;
}

static void write_at_rest(const struct flow *flow, const double *displacement, double thickness)
{
	struct flow_writer *writer = flow_create(shared.output, flow, shared.compress);
	float *c = allocate(flow_cells(flow), sizeof *c);
	float *zero = allocate(flow_cells(flow), sizeof *zero);
	const struct frame frame = {.field = {c, zero, flow->has[FIELD_V] ? zero : NULL, zero}};
	fill_layers(flow, displacement, thickness, c);
	flow_write(writer, &frame);
	flow_write_faces(writer, &frame.field[FIELD_U]);
	flow_finish(writer);
	free(zero);
	free(c);
}

int main(int argc, char **argv)
{
	int chosen = 0;
	long seed = 1;
	const char *grid = NULL, *size = NULL;
	double thickness = NAN;
	struct ripples ripples = {NAN, NAN, NAN, NAN};
	/* clang-format off */
	parse_options(argc, argv, &(struct tool){
		.summary = "Writes heavy fluid at rest above light, with random ripples between them.\n"
			   "Unset values are the preset's, in a box 1 m high with A g = 1 m/s2.",
		.example = "rti-gen-ic --preset dns128 --seed 2 | rti-dns --until 3 -o run.nc",
		.flags = (struct flag[]){
		OPT_CHOICE("preset", &chosen, PRESET_NAMES, "one of the paper's simulations"),
		OPT_TEXT("grid", &grid, "NXxNYxNZ", "cells; NXxNZ for a 2D flow"),
		OPT_TEXT("size", &size, "LXxLYxLZ", "the box, in m; without it, cells are cubes"),
		OPT_INTEGER("seed", &seed, 0, INT_MAX, "N", "of the ripples' phases"),
		OPT_REAL("k0", &ripples.k0, 1e-6, 1e6, "WAVES", "middle of the band, as waves in H"),
		OPT_REAL("bandwidth", &ripples.bandwidth, 0, 2, "B", "width of the band over k0"),
		OPT_REAL("steepness", &ripples.steepness, 0, 100, "S",
			 "rms displacement times the wavenumber k = 2 pi k0 / H"),
		OPT_REAL("reynolds", &ripples.reynolds, 1e-6, 1e9, "RE",
			 "sqrt(A g k) / (nu k^2): sets viscosity and diffusivity"),
		OPT_REAL("thickness", &thickness, DBL_MIN, DBL_MAX, "DELTA",
			 "of the interface, in m; without it, one cell"),
		OPT_SCALES, OPT_OUTPUT, OPT_COMPRESS, OPT_END}});
	/* clang-format on */

	const struct preset *preset = &presets[chosen];
	struct flow flow = describe_box(preset, grid, size);
	require_memory(2.0 * sizeof(float) * (double)flow_cells(&flow), "this --grid");
	if (isnan(ripples.bandwidth))
		ripples.bandwidth = preset->ripples.bandwidth;
	if (isnan(ripples.steepness))
		ripples.steepness = preset->ripples.steepness;
	if (isnan(ripples.reynolds))
		ripples.reynolds = preset->ripples.reynolds;
	if (isnan(ripples.k0))
		ripples.k0 = fitting_k0(&flow, preset, ripples.bandwidth);
	flow.viscosity = flow.diffusivity = ripple_viscosity(&flow, ripples);
	attribute_set_number(&flow.attributes, "seed", (double)seed);

	double *displacement = annular_interface(&flow, ripples, seed);
	write_at_rest(&flow, displacement, given_or(thickness, flow.cell[AXIS_Z]));
	free(displacement);
	flow_free(&flow);
	return 0;
}
