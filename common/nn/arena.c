#include "nn/arena.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "kernels/storage.h"

struct stretch {
	size_t start, end;
};

size_t arena_take(struct arena *arena, size_t bytes)
{
	if (arena->count == arena->capacity) {
		arena->capacity = 2 * arena->capacity + 64;
		arena->taken = reallocate(arena->taken, arena->capacity, sizeof *arena->taken);
	}
	bytes = ROUND_UP(MAX_OF(bytes, 1), 256);
	size_t start = 0, i = 0;
	for (; i < arena->count && arena->taken[i].start < start + bytes; i++)
		start = arena->taken[i].end;
	memmove(arena->taken + i + 1, arena->taken + i,
		(arena->count++ - i) * sizeof *arena->taken);
	arena->taken[i] = (struct stretch){start, start + bytes};
	arena->peak = MAX_OF(arena->peak, start + bytes);
	return start;
}

void arena_give_back(struct arena *arena, size_t offset)
{
	size_t i = arena->count;
	while (i > 0 && arena->taken[i - 1].start != offset)
		i--;
	assert(i > 0);
	memmove(arena->taken + i - 1, arena->taken + i,
		(arena->count-- - i) * sizeof *arena->taken);
}

void arena_free(struct arena *arena)
{
	free(arena->taken);
	*arena = (struct arena){0};
}
