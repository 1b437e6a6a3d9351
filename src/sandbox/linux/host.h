/* What this kernel offers. Namespaces are probed by making them, when a command starts. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

struct host {
    int landlock_abi;
    bool as_root;
};

/* Fails, naming the cause and the fix, if Landlock is missing or too old. */
int host_probe(struct host *host, struct error *error);

/* Reports that `step`, which needs a usable user namespace, failed with errno. Returns -1. */
int host_refused(struct error *error, const char *step);
