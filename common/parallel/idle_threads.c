#include "parallel/idle_threads.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool user_chose_how_to_wait(void)
{
	return secure_getenv("GOMP_SPINCOUNT") || secure_getenv("OMP_WAIT_POLICY");
}

/*
 * GCC's OpenMP has no call that sets its spin count. It asks getenv() once, in a constructor that
 * runs before any of ours, and glibc discards a setenv() from .preinit_array. So the program
 * supplies getenv(), which is glibc's own with one default.
 */
char *getenv(const char *name)
{
	static char spin_count[] = "4000";
	if (!strcmp(name, "GOMP_SPINCOUNT") && !user_chose_how_to_wait())
		return spin_count;
	return secure_getenv(name);
}

/* Clang's OpenMP reads its setting when it is first used. */
void shorten_idle_spinning(void)
{
	if (!user_chose_how_to_wait())
		setenv("KMP_BLOCKTIME", "0", 0);
}
