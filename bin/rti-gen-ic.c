/* rti-gen-ic: an initial condition for Rayleigh-Taylor mixing. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "cli/shared_options.h"
#include "dns/transport_coefficients.h"
#include "initial/faces.h"
#include "initial/interface.h"
#include "initial/velocity.h"
#include "kernels/storage.h"

#define EARTH_GRAVITY 9.81

static int chosen;
static long seed = 1;
static const char *grid, *size;
static enum flow_kind kind;
static double stratification = NAN;
static struct coefficients coefficients = NO_COEFFICIENTS;
static struct perturbation perturbation = {.k0 = NAN,
					   .bandwidth = NAN,
					   .steepness = NAN,
					   .reynolds = NAN,
					   .sigma = 0.5,
					   .slope = -2,
					   .phase_range = 2 * M_PI};
static struct initial_velocity velocity = {
	.shear = NAN, .thickness = NAN, .eddies = NAN, .eddy_size = NAN};

static const struct flag flags[] = {
	OPT_CHOICE("preset", &chosen, PRESET_NAMES,
		   "take defaults from one of the paper's simulations"),
	OPT_CHOICE("flow", &kind, FLOW_NAMES, "kind of flow"),
	OPT_TEXT("grid", &grid, "NXxNYxNZ", "number of cells; NXxNZ for a 2D flow"),
	OPT_TEXT("size", &size, "LXxLYxLZ", "size of the box, in m; without it, cells are cubes"),
	OPT_INTEGER("seed", &seed, 0, INT_MAX, "N",
		    "seed of the random perturbation, thermals and eddies"),
	OPT_CHOICE("spectrum", &perturbation.spectrum, SPECTRUM_NAMES,
		   "spectrum of the perturbation"),
	OPT_REAL("k0", &perturbation.k0, 1e-6, 1e6, "WAVES",
		 "wavenumber of the perturbation, as waves in H"),
	OPT_REAL("bandwidth", &perturbation.bandwidth, 0, 2, "B",
		 "width of the perturbation's band, divided by k0"),
	OPT_REAL("steepness", &perturbation.steepness, 0, 100, "S",
		 "rms of the perturbation, times k = 2 pi k0 / H"),
	OPT_REAL("reynolds", &perturbation.reynolds, 1e-6, 1e9, "RE",
		 "Reynolds number sqrt(A g k) / (nu k^2); it sets nu"),
	OPT_COEFFICIENTS(&coefficients),
	OPT_REAL("sigma", &perturbation.sigma, 0.01, 1.25, "SIGMA",
		 "standard deviation of ln k in the log-normal spectrum"),
	OPT_REAL("slope", &perturbation.slope, -10, 10, "P",
		 "exponent of a power law's amplitudes, which go as k^P"),
	OPT_REAL("long-waves", &perturbation.long_waves, 0, 1, "SHARE",
		 "share of the variance in waves longer than the band"),
	OPT_REAL("phase-range", &perturbation.phase_range, 0, 2 * M_PI + 1e-3, "RADIANS",
		 "upper limit of the perturbation's random phases"),
	OPT_REAL("thickness", &velocity.thickness, SI_MIN, SI_MAX, "DELTA",
		 "thickness of the interface, in m; without it, one cell"),
	OPT_REAL("stratification", &stratification, 0, 1e6, "GAMMA",
		 "fall of c for each m of height, within each fluid"),
	OPT_REAL("barrier", &velocity.barrier, -1e6, 1e6, "PSI",
		 "strength of the flow that a sliding barrier leaves, in m2/s"),
	OPT_REAL("shear", &velocity.shear, -1e6, 1e6, "SPEED",
		 "speed of a shear flow, u above and -u below, in m/s"),
	OPT_REAL("eddies", &velocity.eddies, 0, 1e6, "SPEED", "rms speed of random eddies, in m/s"),
	OPT_REAL("eddy-size", &velocity.eddy_size, 1e-9, 1e9, "LENGTH",
		 "wavelength of the eddies, in m; without it, H / 4"),
	OPT_SCALES,
	OPT_OUTPUT,
	OPT_COMPRESS,
	OPT_END,
};

static const struct tool tool = {
	.summary = "Writes heavy fluid above light with a randomly perturbed interface, or another "
		   "flow.\n"
		   "Unset values are the preset's, in a box 1 m high with A g = 1 m/s2.",
	.example = "rti-gen-ic --preset dns128 --seed 2 | rti-dns --until 3 -o run.nc",
	.flags = flags,
};

static double given_or(double given, double otherwise)
{
	return given > 0 ? given : otherwise;
}

static struct flow describe_box(const struct preset *preset)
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
	if (!isnan(length[AXIS_Y]) && flow_is_plane(&flow))
		usage_error("--size %s has three lengths, but the grid is 2D", size);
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

/* Fluid at rest is made a few levels at a time, so that it may be larger than the memory. */
static void write_at_rest(struct flow_writer *writer, const struct flow *flow,
			  const struct initial_scalar *scalar)
{
	const size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y], nz = flow->n[AXIS_Z];
	const size_t most = MIN_OF(DIVIDE_UP(FLOW_PIECE_CELLS, area), nz);
	float *c = allocate(most * area, sizeof *c), *zeros = allocate(most * area, sizeof *zeros);
	flow_begin_frame(writer, &(struct frame){0});
	for (int field = 0; field < FIELD_COUNT; field++) {
		for (size_t k = 0; flow->has[field] && k < nz; k += most) {
			const struct levels levels = {k, MIN_OF(most, nz - k)};
			if (field == FIELD_C)
				initial_scalar_fill(flow, scalar, levels, c);
			flow_write_levels(writer, field, levels, field == FIELD_C ? c : zeros);
		}
	}
	for (int axis = 0; axis < AXIS_COUNT; axis++)
		for (size_t k = 0; flow->has[FIELD_U + axis] && k < nz; k += most)
			flow_write_face_levels(writer, axis,
					       (struct levels){k, MIN_OF(most, nz - k)}, zeros);
	free(zeros);
	free(c);
}

static void write_moving(struct flow_writer *writer, const struct flow *flow,
			 const struct initial_scalar *scalar, gsl_rng *random)
{
	struct frame frame = frame_allocate(flow), faces = frame_allocate(flow);
	initial_scalar_fill(flow, scalar, (struct levels){0, flow->n[AXIS_Z]},
			    frame.field[FIELD_C]);
	add_initial_velocity(flow, velocity, random, &faces.field[FIELD_U]);
	for (int field = FIELD_U; field < FIELD_COUNT; field++)
		if (flow->has[field])
			faces_to_centres(flow, field - FIELD_U, faces.field[field],
					 frame.field[field]);
	flow_write(writer, &frame);
	flow_write_faces(writer, &faces.field[FIELD_U]);
	frame_free(&faces);
	frame_free(&frame);
}

static void write_start(const struct flow *flow)
{
	const bool moves = velocity.barrier != 0 || velocity.shear != 0 || velocity.eddies > 0;
	const size_t area = flow->n[AXIS_X] * flow->n[AXIS_Y];
	require_memory(7.0 * sizeof(float) * (double)(moves ? flow_cells(flow) : area),
		       "this --grid");
	struct flow_writer *writer = flow_create(shared.output, flow, shared.compress);
	gsl_rng *random = random_stream(seed, INITIAL_CONDITION_STREAM);
	struct initial_scalar scalar =
		initial_scalar_draw(flow, kind, perturbation, velocity.thickness, random);
	if (moves)
		write_moving(writer, flow, &scalar, random);
	else
		write_at_rest(writer, flow, &scalar);
	flow_finish(writer);
	initial_scalar_free(&scalar);
	gsl_rng_free(random);
}

static void default_to(double *value, double otherwise)
{
	*value = isnan(*value) ? otherwise : *value;
}

/* Whether an option asks for something other than its default. It is NAN if it was not given. */
static bool differs(double value, double usual)
{
	return !isnan(value) && value != usual;
}

static void refuse_unused_options(const struct preset *preset)
{
	const bool bandwidth = differs(perturbation.bandwidth, preset->perturbation.bandwidth);
	const bool shaped = bandwidth || option_changed(&perturbation.spectrum) ||
			    option_changed(&perturbation.long_waves) ||
			    option_changed(&perturbation.phase_range);
	if (kind == THERMALS &&
	    (shaped || differs(perturbation.steepness, preset->perturbation.steepness)))
		usage_error(
			"thermals have no perturbation: of its options, only --k0 and --reynolds "
			"apply");
	if (perturbation.steepness == 0 && shaped)
		usage_error("--steepness 0 leaves no perturbation for --spectrum, --bandwidth, "
			    "--long-waves or --phase-range to shape");
	if (bandwidth && perturbation.spectrum == LOGNORMAL_SPECTRUM)
		usage_error("a log-normal spectrum's width is --sigma, not --bandwidth");
	if (option_changed(&perturbation.sigma) && perturbation.spectrum != LOGNORMAL_SPECTRUM)
		usage_error("--sigma belongs to --spectrum lognormal");
	if (perturbation.long_waves > 0 && perturbation.spectrum != ANNULAR_SPECTRUM)
		usage_error("--long-waves belongs to --spectrum annular");
	if (option_changed(&perturbation.slope) && perturbation.spectrum != POWER_SPECTRUM &&
	    perturbation.long_waves == 0)
		usage_error("--slope belongs to --spectrum power or --long-waves");
	if (!isnan(coefficients.viscosity) &&
	    differs(perturbation.reynolds, preset->perturbation.reynolds))
		usage_error("--reynolds sets the viscosity, which the other options have given");
}

static void complete_perturbation(const struct flow *flow, const struct preset *preset)
{
	default_to(&perturbation.bandwidth, preset->perturbation.bandwidth);
	default_to(&perturbation.steepness, preset->perturbation.steepness);
	default_to(&perturbation.reynolds, preset->perturbation.reynolds);
	if (isnan(perturbation.k0))
		perturbation.k0 = fitting_k0(flow, preset, perturbation.bandwidth);
}

/* A shear layer's Richardson number is then below 1/4, and its eddies start the billows. */
static void complete_velocity(const struct flow *flow)
{
	const double speed = flow_velocity_scale(flow);
	default_to(&velocity.thickness, flow->cell[AXIS_Z]);
	default_to(&velocity.shear, kind == SHEAR_LAYER ? 0.4 * speed : 0);
	default_to(&velocity.eddies, speed * (kind == TURBULENCE    ? 0.3
					      : kind == SHEAR_LAYER ? 0.03
								    : 0));
	if (differs(velocity.eddy_size, flow->height / 4) && velocity.eddies == 0)
		usage_error("--eddy-size belongs to --eddies");
	default_to(&velocity.eddy_size, flow->height / 4);
}

/* A perturbation lower than a cell exists only in the values of c across the interface. */
static void require_visible_perturbation(const struct flow *flow)
{
	const double cell = flow->cell[kind == GRAVITY_CURRENT ? AXIS_X : AXIS_Z];
	const double rms = perturbation_rms(flow, perturbation);
	if (option_given(&velocity.thickness) && kind != THERMALS && rms > 0 && rms < cell &&
	    velocity.thickness < cell / 2)
		usage_error(
			"--thickness %g would erase a perturbation of %.3g m: give at least half a "
			"cell, %g",
			velocity.thickness, rms, cell / 2);
}

int main(int argc, char **argv)
{
	parse_options(argc, argv, &tool);
	coefficients = coefficients_complete(coefficients);
	refuse_unused_options(&presets[chosen]);
	struct flow flow = describe_box(&presets[chosen]);
	complete_perturbation(&flow, &presets[chosen]);
	complete_velocity(&flow);
	require_visible_perturbation(&flow);
	flow.viscosity = flow.diffusivity = perturbation_viscosity(&flow, perturbation);
	coefficients_apply(coefficients, &flow);
	flow.stratification = stratification;
	attribute_set_number(&flow.attributes, "seed", (double)seed);
	write_start(&flow);
	flow_free(&flow);
	return 0;
}
