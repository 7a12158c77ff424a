/* Runs one Check suite in a temporary folder, and reports each test as a line of TAP. */
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/suite.h"

static const char failure_log[] = "failure.log";
static char data_folder[PATH_MAX];

Suite *suite_of(const char *name, const TTest *const *tests)
{
	Suite *suite = suite_create(name);
	TCase *all = tcase_create(name);
	for (; *tests; tests++)
		tcase_add_test(all, *tests);
	suite_add_tcase(suite, all);
	return suite;
}

void skip_test(const char *reason)
{
	printf("ok # SKIP %s\n", reason);
	fflush(stdout);
}

const char *testdata(const char *name)
{
	static char path[2 * PATH_MAX];
	snprintf(path, sizeof path, "%s/%s", data_folder, name);
	return path;
}

int failure_begin(void)
{
	pid_t child = fork();
	ck_assert_int_ge(child, 0);
	return child == 0 && freopen(failure_log, "w", stderr);
}

void failure_missed(void)
{
	_exit(0);
}

void failure_check(const char *statement, const char *words)
{
	int status = 0;
	ck_assert_int_gt(wait(&status), 0);
	ck_assert_msg(WIFEXITED(status), "%s crashed", statement);
	ck_assert_msg(WEXITSTATUS(status), "%s did not fail", statement);

	char message[1024] = "";
	FILE *log = fopen(failure_log, "r");
	ck_assert_ptr_nonnull(log);
	message[fread(message, 1, sizeof message - 1, log)] = '\0';
	fclose(log);
	ck_assert_msg(strstr(message, words), "expected '%s' in: %s", words, message);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

int main(void)
{
	const char *data = getenv("TESTDATA");
	char folder[] = "/tmp/walrus-rti-test.XXXXXX";
	if (!realpath(data ? data : SOURCE_TESTDATA, data_folder) || !mkdtemp(folder) ||
	    chdir(folder)) {
		perror("cannot set up the tests");
		return 1;
	}
	setenv("CK_DEFAULT_TIMEOUT", "300", 0);

	SRunner *runner = srunner_create(test_suite());
	srunner_set_tap(runner, "-");
	srunner_run_all(runner, CK_SILENT);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS) || failed;
}
