/* Messages on standard error, each led by the tool's name, and allocation that cannot fail. */
#ifndef CLI_ERROR_H
#define CLI_ERROR_H
#include <stddef.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

PRINTF_LIKE __attribute__((noreturn)) void fail(const char *format, ...); /* exits with 1 */
PRINTF_LIKE __attribute__((noreturn)) void usage_error(const char *format, ...); /* exits with 2 */
PRINTF_LIKE void note(const char *format, ...); /* silent under --quiet */

/* Zeroed memory, and a formatted string; both are for free(). */
void *allocate(size_t count, size_t size);
PRINTF_LIKE char *format_text(const char *format, ...);

#endif
