/* Keeps the entries in /proc of recent callers open, as finding them is much of a call's cost. */
#pragma once

#include <sys/types.h>

struct dossier {
    pid_t thread; /* 0 if the place is free */
    int folder;
    int status; /* -1 until it is needed */
};

struct dossiers {
    struct dossier recent[8];
};

/* NULL if there is none to be had. It lasts until the next one is asked for. */
struct dossier *dossier_of(struct dossiers *dossiers, pid_t thread);
