#include "ranks/stop.h"

#include <signal.h>

#include "cli/error.h"
#include "ranks/ranks.h"

static volatile sig_atomic_t caught;
static int agreed;

static void take_note(int number)
{
	caught = number;
}

void stop_catch_signals(void)
{
	static const int numbers[] = {SIGTERM, SIGINT, SIGUSR1};
	const struct sigaction action = {.sa_handler = take_note, .sa_flags = SA_RESTART};
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		sigaction(numbers[i], &action, NULL);
}

bool stop_requested(void)
{
	double number = caught;
	ranks_max(&number, 1);
	agreed = (int)number;
	return agreed;
}

const char *stop_cause(void)
{
	return agreed == SIGINT ? "SIGINT" : agreed == SIGUSR1 ? "SIGUSR1" : "SIGTERM";
}
