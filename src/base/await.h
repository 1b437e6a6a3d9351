/* Waiting while all signals are blocked. */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

enum awaited {
    AWAITED_READY, /* or the descriptor has an error, or has hung up */
    AWAITED_TIMEOUT,
    AWAITED_SIGNAL, /* one that would end a process is pending, and stays so */
};

/* The signals that end a wait. */
void await_fatal_signals(sigset_t *fatal);

/* `events` and `timeout_ms` are as for poll. A failure counts as a signal. */
enum awaited await_fd(int fd, short events, int timeout_ms);

/* Writes all of it, unless such a signal comes while there is no room. */
bool await_write(int fd, const char *text, size_t length);
