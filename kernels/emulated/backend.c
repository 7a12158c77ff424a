/* The warp emulator's back end. As on a GPU, device memory is unreadable outside operations, and a
 * routine is recorded once and then replayed with the same arguments. New memory holds NaNs. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "emulated.h"
#include "kernels/cpu/cpu.h"
#include "kernels/entry.h"

enum { CAPACITY = 1 << 30, GAP = 256 };

static char *memory;
static size_t used, live;

static void protect(int access)
{
	if (mprotect(memory, used, access))
		cpu_fail("emulated: cannot protect the device's memory");
}

void emulated_unlock(void)
{
	protect(PROT_READ | PROT_WRITE);
}

void emulated_lock(void)
{
	protect(PROT_NONE);
}

static size_t free_bytes(void)
{
	return CAPACITY - used;
}

static void *allocate(size_t bytes)
{
	bytes = ROUND_UP(bytes + GAP, GAP);
	if (bytes > free_bytes())
		return NULL;
	char *start = memory + used;
	used += bytes;
	live++;
	emulated_unlock();
	memset(start, 0xff, bytes);
	emulated_lock();
	return start;
}

static void release(void *start)
{
	if (start && --live == 0)
		used = 0;
}

struct call {
	struct call *next;
	void (*perform)(const struct call *call);
	union {
#define X(op) struct op op;
		ALL_OPS(X)
#undef X
	};
};

static struct call **recording_end; /* where the next call goes, while recording */

static void transfer(void *to, const void *from, size_t bytes)
{
	if (recording_end)
		cpu_fail("emulated: a transfer inside a routine");
	emulated_unlock();
	memcpy(to, from, bytes);
	emulated_lock();
}

static void wait_for_nothing(void)
{
}

void emulated_copy(struct copy a)
{
	if (a.from)
		memcpy(a.to, a.from, a.bytes);
	else
		memset(a.to, 0, a.bytes);
}

static void submit(const struct call *call)
{
	if (recording_end) {
		*recording_end = malloc(sizeof *call);
		**recording_end = *call;
		recording_end = &(*recording_end)->next;
	} else {
		emulated_unlock();
		call->perform(call);
		emulated_lock();
	}
}

#define X(op) \
	static void perform_##op(const struct call *call) \
	{ \
		ENTRY(op)(call->op); \
	} \
	static void submit_##op(struct op a) \
	{ \
		submit(&(struct call){.perform = perform_##op, .op = a}); \
	}
ALL_OPS(X)
#undef X

static void run(struct routine *routine)
{
	if (!routine->recording) {
		struct call *first = NULL;
		recording_end = &first;
		routine->issue(routine->context);
		recording_end = NULL;
		routine->recording = first;
	}
	for (const struct call *call = routine->recording; call; call = call->next)
		submit(call);
}

static void forget(struct routine *routine)
{
	for (struct call *call = routine->recording, *next; call; call = next) {
		next = call->next;
		free(call);
	}
	routine->recording = NULL;
}

const char *open_emulated(struct backend *backend, failure_handler fail)
{
	cpu_fail = fail;
	if (!memory)
		memory = mmap(NULL, CAPACITY, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		return "no address space for the device's memory";
	*backend = (struct backend){
		.name = "emulated",
		.fast_bf16 = true,
		.free_bytes = free_bytes,
		.allocate = allocate,
		.release = release,
		.allocate_staging = malloc,
		.release_staging = free,
		.upload = transfer,
		.download = transfer,
		.wait = wait_for_nothing,
		.run = run,
		.forget = forget,
		.attention_workspace = emulated_attention_workspace,
	};
#define X(op) backend->op = submit_##op;
	ALL_OPS(X)
	return NULL;
}
