/* Options, notations, memory limits and atomic output. */
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/input.h"
#include "base/memory.h"
#include "base/output.h"
#include "base/process_info.h"
#include "cli/shared_options.h"
#include "tests/suite.h"

static int steps = 5, colour;
static double rate = 0.5;
static bool jitter = true;
static struct texts names;

#define PARSE(...) parse((char *[]){"tool", __VA_ARGS__, NULL})
static struct texts parse(char **argv)
{
	static const struct flag flags[] = {
		OPT_INTEGER("steps", &steps, 0, 100, "N", "steps"),
		OPT_REAL("rate", &rate, DBL_MIN, 1, "R", "rate"),
		OPT_CHOICE("colour", &colour, "red|green|blue", "colour"),
		OPT_TOGGLE("jitter", &jitter, "jitter"),
		OPT_TEXTS("name", &names, "NAME", "name"),
		OPT_OUTPUT,
		OPT_FRAMES,
		OPT_END,
	};
	int argc = 0;
	while (argv[argc])
		argc++;
	return parse_options(
		argc, argv,
		&(struct tool){.summary = "", .example = "", .max_operands = 1, .flags = flags});
}

START_TEST(options_reach_their_variables)
{
	struct texts files = PARSE("--steps=7", "it's.nc", "--colour", "blue", "--no-jitter",
				   "--name", "a", "--name", "b", "-o", "out", "--frames", "2:9:3");
	ck_assert_int_eq(steps, 7);
	ck_assert_int_eq(colour, 2);
	ck_assert(!jitter && rate == 0.5);
	ck_assert(option_given(&steps) && option_given(&jitter) && !option_given(&rate));
	ck_assert_uint_eq(names.count, 2);
	ck_assert_str_eq(names.item[1], "b");
	ck_assert_str_eq(shared.output, "out");
	ck_assert_int_eq(shared.input.frames.step, 3);
	ck_assert_str_eq(files.item[0], "it's.nc");
	ck_assert_ptr_nonnull(strstr(command_line(), " --steps=7 'it'\\''s.nc' --colour blue"));
}
END_TEST

START_TEST(bad_options_are_refused)
{
	assert_fails(PARSE("--steps", "101"), "--steps must be at most 100");
	assert_fails(PARSE("--steps", "1.5"), "whole number");
	assert_fails(PARSE("--steps", "99999999999999999999"), "too large");
	assert_fails(PARSE("--rate", "nan"), "finite number");
	assert_fails(PARSE("--rate", "0.5x"), "finite number");
	assert_fails(PARSE("--rate", "0"), "above 0");
	assert_fails(PARSE("--colour", "gree"), "red|green|blue");
	assert_fails(PARSE("-o", ""), "empty");
	assert_fails(PARSE("--frames", "5:2"), "ends before it starts");
	assert_fails(PARSE("--frames", "1:2:3:4"), "A:B:STEP");
	assert_fails(PARSE("--nonsense"), "--nonsense");
	assert_fails(PARSE("a", "b"), "unexpected argument 'b'");
}
END_TEST

START_TEST(ranges_end_on_a_member)
{
	struct range range = range_within(parse_range("-r", "1::4"), 11, "-r", "f", "frames");
	ck_assert(range.first == 1 && range.last == 9 && range_count(range) == 3);
	ck_assert_uint_eq(range_count(range_within((struct range){0}, 11, "-r", "f", "frames")),
			  11);
	assert_fails(range_within(parse_range("-r", "0:11"), 11, "-r", "f", "frames"), "0 to 10");
	assert_fails(range_within(parse_range("-r", "11:"), 11, "-r", "f", "frames"), "0 to 10");
}
END_TEST

START_TEST(grids_have_two_or_three_sides)
{
	size_t n[3];
	parse_grid("--grid", "4x5x6", n);
	ck_assert(n[0] == 4 && n[1] == 5 && n[2] == 6);
	parse_grid("--grid", "7x8", n);
	ck_assert(n[0] == 7 && n[1] == 1 && n[2] == 8);
	assert_fails(parse_grid("--grid", "64", n), "NXxNZ");
	assert_fails(parse_grid("--grid", "64x-1", n), "at least 1");
}
END_TEST

START_TEST(patterns_are_not_formats)
{
	char *name = numbered_name("%s%n 100%%/%03d.nc", 7, true);
	ck_assert_str_eq(name, "%s%n 100%/007.nc");
	free(name);
	assert_fails(numbered_name("%d-%d.nc", 0, false), "one %d");
	assert_fails(numbered_name("plain.nc", 0, true), "one %d");
}
END_TEST

START_TEST(memory_follows_the_resource_limit)
{
	ck_assert_str_eq(readable_size(268435456).text, "268 MB");
	ck_assert_str_eq(readable_size(999999).text, "1.0 MB");
#ifndef __SANITIZE_ADDRESS__ /* which has mapped far more than this already */
	assert_fails(setrlimit(RLIMIT_DATA, &(struct rlimit){500000000, 500000000});
		     require_memory(2e9, "the job"),
		     "the job needs 2.0 GB of memory, but only 500 MB");
#endif
}
END_TEST

START_TEST(large_blocks_must_fit_together)
{
#ifndef __SANITIZE_ADDRESS__
	const size_t half = memory_limit() / 2 + 1; /* never touched, so it costs nothing */
	assert_fails(allocate(half, 1); allocate(half, 1), "this job needs");
#endif
	assert_fails(allocate(memory_limit() + 1, 1), "this job needs");
}
END_TEST

static struct output *begin_with(const char *name, const char *text)
{
	struct output *output = output_begin(name);
	output_write(output, text, strlen(text));
	return output;
}

static void assert_holds(const char *name, const char *text)
{
	char found[64] = "";
	struct input input = input_open(name);
	input_read(&input, 0, found, sizeof found - 1);
	input_close(&input);
	ck_assert_str_eq(found, text);

	glob_t temporaries;
	ck_assert_int_eq(glob(".??*", 0, NULL, &temporaries), GLOB_NOMATCH);
}

START_TEST(failure_keeps_the_older_file)
{
	output_commit(begin_with("kept", "old"));
	assert_fails(begin_with("kept", "new"); begin_with("other", "new"); fail("stop"), "stop");
	assert_holds("kept", "old");
	ck_assert_int_ne(access("other", F_OK), 0);
}
END_TEST

START_TEST(a_signal_keeps_the_older_file)
{
	int status = 0;
	if (!fork()) {
		signal(SIGTERM, SIG_DFL); /* Check has a handler of its own */
		output_commit(begin_with("signalled", "old"));
		begin_with("signalled", "new");
		raise(SIGTERM);
		_exit(0);
	}
	wait(&status);
	ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
	assert_holds("signalled", "old");
}
END_TEST

START_TEST(links_and_modes_survive)
{
	ck_assert(!symlink("target", "link"));
	output_commit(begin_with("link", "first"));
	ck_assert(!chmod("target", 0640));
	output_commit(begin_with("link", "second"));
	struct stat status;
	ck_assert(!lstat("link", &status) && S_ISLNK(status.st_mode));
	ck_assert(!stat("target", &status) && (status.st_mode & 0777) == 0640);
	assert_holds("target", "second");
}
END_TEST

START_TEST(an_input_is_no_output)
{
	output_commit(begin_with("data", "precious"));
	ck_assert(!link("data", "alias"));
	assert_fails(input_open("data"); output_begin("alias"), "both an input and an output");
	assert_fails(output_begin("./data"); input_open("data"), "both an input and an output");
	assert_holds("data", "precious");
}
END_TEST

START_TEST(unusable_outputs_say_why)
{
	assert_fails(begin_with("/dev/full", "x"), "No space left");
	assert_fails(output_begin("no/such/folder"), "no/such/folder: cannot write");
	int ends[2];
	ck_assert(!pipe(ends) && !close(ends[0]));
	assert_fails(dup2(ends[1], STDOUT_FILENO); begin_with(NULL, "x"), "pipe was closed");
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("cli", options_reach_their_variables, bad_options_are_refused,
			ranges_end_on_a_member, grids_have_two_or_three_sides,
			patterns_are_not_formats, memory_follows_the_resource_limit,
			large_blocks_must_fit_together, failure_keeps_the_older_file,
			a_signal_keeps_the_older_file, links_and_modes_survive,
			an_input_is_no_output, unusable_outputs_say_why);
}
