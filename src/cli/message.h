/* stile's own messages, on standard error. */
#pragma once

#include "base/arena.h"

/* Prints one line that starts with "stile: ", escaping what a terminal would act on. */
void message(const char *format, ...) PRINTF_LIKE(1, 2);

void message_each(const string_list *lines);
