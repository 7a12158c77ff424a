/* Dividing a machine's CPUs among the ranks on it. */
#ifndef PARALLEL_PROCESSORS_H
#define PARALLEL_PROCESSORS_H

/* Sets the default number of threads, unless OMP_NUM_THREADS has. All ranks call it together. */
void take_share_of_processors(void);

#endif
