/* First-fit offsets into one block of memory. The same requests always get the same offsets, so a
 * trial run tells how large the block must be, and a recorded run can be replayed. */
#ifndef NN_ARENA_H
#define NN_ARENA_H
#include <stddef.h>

/* All zero is an empty arena. */
struct arena {
	struct stretch *taken; /* in order of offset */
	size_t count, capacity;
	size_t peak;
};

size_t arena_take(struct arena *arena, size_t bytes); /* a multiple of 256 */
void arena_give_back(struct arena *arena, size_t offset);
void arena_free(struct arena *arena);

#endif
