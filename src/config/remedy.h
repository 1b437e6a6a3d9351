/* The narrowest step that would allow what a boundary refuses. */
#pragma once

#include "config/boundary.h"

struct refusal {
    enum access wanted;       /* ACCESS_READ or ACCESS_WRITE */
    const char *path;         /* canonical */
    const char *folder;       /* the nearest folder that exists, at or above it */
    struct decision decision; /* on the path */
    bool open_in_workspace;   /* whether workspace-write alone would allow it */
};

/* Each returns a phrase that follows "allow it with", or NULL when memory has run out. */
const char *remedy_for_path(const struct settings *settings, const struct boundary *boundary,
                            const struct refusal *refusal);
const char *remedy_for_network(const struct settings *settings, const struct boundary *boundary);
