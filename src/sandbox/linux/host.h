/* What this host offers. Most of it is probed by using it, when a command starts. */
#pragma once

#include "policy/policy.h"

/* The code of an error that a weaker level might avoid. */
enum lack {
    LACK_NAMESPACES = 1 << 0,
    LACK_LANDLOCK = 1 << 1,
    LACK_BROKER = 1 << 2,
};

struct host {
    int landlock_abi; /* 0 if it is missing or too old */
    bool as_root;
    bool has_terminal; /* the command will have one of the user's */
    bool watched;      /* blocks are to be named */
    enum level level;  /* the one that is being tried */
};

/* Fills in the ABI and as_root. Fails with LACK_LANDLOCK, but the rest is still valid. */
int host_probe(struct host *host, struct error *error);

/* Fails with LACK_BROKER if a broker at the host's level could not read its callers. */
int host_check_tracing(const struct host *host, struct error *error);

/* Reports that `step`, which needs a usable user namespace, failed with errno. Returns -1. */
int host_refused(struct error *error, const char *step);

/* Marks the error, and returns -1. */
int host_lacks(struct error *error, enum lack lack);
