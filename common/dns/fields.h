/* The solver's fields in a device's memory: their layout, and the way to and from the host. */
#ifndef DNS_FIELDS_H
#define DNS_FIELDS_H
#include "io/flow/flow.h"
#include "kernels/backend.h"

struct slab slab_of(const struct flow *flow, struct levels levels);

/* Of minus the horizontal Laplacian, times dz^2. Equal for the modes i and -i, or j and -j. */
double mode_eigenvalue(const struct slab *slab, int i, int j);

/* One of several fluids that follow each other in `memory`. A 2D fluid's v is NULL. */
struct fluid fluid_within(const struct slab *slab, void *memory, int number);
size_t fluid_bytes(const struct slab *slab);

/* From the walls, and from the ranks below and above. w gets two planes above, as c does, so that
 * a slab can advance the faces on its own top. */
void fluid_fill_halos(const struct backend *device, const struct slab *slab, struct fluid fluid);

/* The host's arrays are dense. `spare` is a field that may be overwritten on the way. */
void field_upload(const struct backend *device, struct pad_field transfer, float *spare);
void field_download(const struct backend *device, struct unpad_field transfer, float *spare);

#endif
