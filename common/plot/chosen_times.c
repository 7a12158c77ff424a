/* Lists, thins and searches the times of a flow's frames or a table's rows. */
#include "plot/chosen_times.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "base/error.h"

struct chosen_times distinct_times(const double *column, size_t rows)
{
	struct chosen_times all = {.time = allocate(rows, sizeof *all.time)};
	size_t count = 0;
	for (size_t row = 0; row < rows; row++)
		if (isfinite(column[row]) && (!row || column[row] != column[row - 1]))
			all.time[count++] = column[row];
	gsl_sort(all.time, 1, count);
	for (size_t i = 0; i < count; i++)
		if (!all.count || all.time[i] > all.time[all.count - 1])
			all.time[all.count++] = all.time[i];
	return all;
}

struct chosen_times spread_times(struct chosen_times all, size_t count)
{
	struct chosen_times some = {.count = all.count < count ? all.count : count};
	some.time = allocate(some.count, sizeof *some.time);
	size_t last = all.count - 1, gaps = some.count - 1;
	for (size_t i = 0; i < some.count; i++)
		some.time[i] = all.time[gaps ? (i * last + gaps / 2) / gaps : last];
	return some;
}

bool find_nearest_time(struct chosen_times all, double time, size_t *position)
{
	if (!all.count)
		return false;
	const double *times = all.time;
	size_t last = all.count - 1, low = 0, high = last;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (2 * time > times[middle] + times[middle + 1])
			low = middle + 1;
		else
			high = middle;
	}
	*position = low;
	double reach = last ? (times[last] - times[0]) / (2 * (double)last) : 1e-6 * fabs(time);
	return time >= times[0] - reach && time <= times[last] + reach;
}

int time_decimals(struct chosen_times all)
{
	double step = all.count > 1 ? all.time[1] - all.time[0] : 0.1;
	return (int)fmin(fmax(ceil(-log10(step) + 0.5), 0), 12);
}
