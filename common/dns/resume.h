/* A simulation's saved state, in the recorder's folder, from which any number of ranks carry on. */
#ifndef DNS_RESUME_H
#define DNS_RESUME_H
#include "dns/budget.h"
#include "dns/frame_writer.h"

struct restart {
	struct attributes settings; /* what must be the same for a run to carry on */
	struct slab_decomposition split;
	struct solver *solver;
	struct budget_log *budget_log;
	struct frame_writer *frame_writer;
	struct staggered spare; /* memory for this rank's slab */
};

/* All ranks make each call. A save replaces the one before only once it is complete. */
bool restart_exists(const struct restart *restart);
void restart_save(const struct restart *restart);
void restart_load(const struct restart *restart);

/* Removes the folder, once the output has its name. */
void restart_remove(const char *folder);

#endif
