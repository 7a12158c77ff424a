/* Dividing a machine's CPUs among the ranks on it. */
#ifndef PARALLEL_CPUS_PER_RANK_H
#define PARALLEL_CPUS_PER_RANK_H

/* Sets the default number of threads, unless OMP_NUM_THREADS has. All ranks call it together. */
void take_share_of_processors(void);

#endif
