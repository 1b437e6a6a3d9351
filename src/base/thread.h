#pragma once

#include <stddef.h>

/* Starts a detached thread. Failure is -1 with errno set. */
int start_thread(void *(*run)(void *), void *argument, size_t stack_size);
