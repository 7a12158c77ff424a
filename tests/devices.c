/* Opens each back end for the tests, and skips those that this machine lacks. */
#include "tests/devices.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "kernels/emulated/emulated.h"

static const char *const names[] = {"cpu", "avx512", "avx2", "generic", "emulated", "cuda"};

static const char *open_device(enum test_device which, struct backend *device)
{
	if (which == ON_CUDA)
		return open_cuda(device, fail);
	if (which == ON_EMULATOR)
		return open_emulated(device, fail);
	if (which == ON_CPU)
		unsetenv("WALRUS_RTI_ISA");
	else
		setenv("WALRUS_RTI_ISA", names[which], 1);
	return open_cpu(device, fail);
}

const struct backend *test_device(enum test_device which)
{
	static struct backend devices[TEST_DEVICES];
	const char *obstacle = open_device(which, &devices[which]);
	ck_assert_msg(!obstacle, "%s: %s", names[which], obstacle);
	return &devices[which];
}

/* Asks in a child, since neither CUDA nor OpenMP survives the fork that starts each test. */
static bool is_present(enum test_device which)
{
	static enum { UNKNOWN, PRESENT, ABSENT } answers[TEST_DEVICES];
	if (answers[which] == UNKNOWN) {
		const pid_t child = fork();
		if (child == 0) {
			struct backend device;
			const char *obstacle = open_device(which, &device);
			if (obstacle)
				skip_test(format_text("tests on %s: %s", names[which], obstacle));
			_exit(obstacle != NULL);
		}
		int status = 0;
		waitpid(child, &status, 0);
		answers[which] = WIFEXITED(status) && WEXITSTATUS(status) ? ABSENT : PRESENT;
	}
	return answers[which] == PRESENT;
}

/* TEST_DEVICE=NAME runs the tests of one device alone. The result is a mask of devices. */
static unsigned chosen_devices(void)
{
	const char *only = getenv("TEST_DEVICE");
	if (!only || !*only)
		return EVERY_DEVICE;
	char *known = NULL;
	for (int which = 0; which < TEST_DEVICES; which++) {
		if (strcmp(only, names[which]) == 0) {
			free(known);
			return 1U << which;
		}
		known = join_text(known, ", ", names[which]);
	}
	fail("TEST_DEVICE is '%s', but must be one of %s", only, known);
}

void add_device_test(Suite *suite, const TTest *test, unsigned devices)
{
	devices &= chosen_devices();
	for (int which = 0; which < TEST_DEVICES; which++) {
		if (!(devices >> which & 1) || !is_present(which))
			continue;
		TCase *on_device = tcase_create(names[which]);
		tcase_add_loop_test(on_device, test, which, which + 1);
		suite_add_tcase(suite, on_device);
	}
}
