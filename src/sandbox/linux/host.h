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

/* Adds the fix to an error from making the namespaces or the first mount. */
int host_advise_on_namespaces(struct error *error);
