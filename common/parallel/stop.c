#include "parallel/stop.h"

#include <signal.h>

#include "base/error.h"
#include "base/progress.h"
#include "parallel/ranks.h"

static volatile sig_atomic_t caught;

static void take_note(int number)
{
	caught = number;
}

struct saving saving_begin(double interval)
{
	static const int numbers[] = {SIGTERM, SIGINT, SIGUSR1, SIGHUP};
	const struct sigaction action = {.sa_handler = take_note, .sa_flags = SA_RESTART};
	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		struct sigaction before;
		sigaction(numbers[i], NULL, &before);
		if (numbers[i] != SIGHUP || before.sa_handler != SIG_IGN) /* as under nohup */
			sigaction(numbers[i], &action, NULL);
	}
	return (struct saving){interval, .due = seconds_now() + interval};
}

/* Any rank's signal counts, and the first one's clock. */
bool saving_is_due(struct saving *saving)
{
	double causes[] = {caught, ranks.rank == 0 && seconds_now() >= saving->due};
	ranks_max(causes, 2);
	const int number = (int)causes[0];
	if (number)
		saving->stopped_by = number == SIGINT    ? "SIGINT"
				     : number == SIGHUP  ? "SIGHUP"
				     : number == SIGUSR1 ? "SIGUSR1"
							 : "SIGTERM";
	return number || causes[1] > 0;
}

void saving_done(struct saving *saving)
{
	saving->due = seconds_now() + saving->interval;
}
