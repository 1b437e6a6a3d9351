/* The signals that the agent outlives for long enough to end its turn in order. */
#pragma once

#include <signal.h>
#include <stdbool.h>

extern struct caught {
    volatile sig_atomic_t interrupt; /* Ctrl-C; whoever acts on it clears it */
    volatile sig_atomic_t quit;      /* SIGTERM, SIGHUP, or nobody reads the output any more */
    volatile sig_atomic_t redraw;    /* the window has changed, or the shell has had the terminal */
} caught;

void signals_catch(void);

/* A waiter's tick: false once the user has interrupted, or stile is to quit. */
bool signals_allow(void *unused);
