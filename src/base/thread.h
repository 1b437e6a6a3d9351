#pragma once

#include <pthread.h>

/* Starts a thread, detached if `thread` is NULL. Failure is -1 with errno set. */
int start_thread(void *(*run)(void *), void *argument, pthread_t *thread);
