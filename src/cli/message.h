/* Lines that quote untrusted text, with what a terminal would act on escaped. */
#pragma once

#include "base/arena.h"

/* On standard error, after "stile: ". */
void message(const char *format, ...) PRINTF_LIKE(1, 2);

void message_each(const string_list *lines);

/* On standard output. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* From now on, messages go there and not to standard error. */
void message_divert(void (*take)(void *context, const char *text), void *context);
