/* Puts the project's layer over the real tool caches. */
#pragma once

#include "sandbox/linux/plan.h"

/* A writable copy of the layer's mount, taken before the host's mounts are sealed; or -1. */
int overlays_copy_layer(const struct caches *caches);

/* Closes `layer`. It marks each cache that gets an overlay; the others stay read-only. Call it
 * before the covers are installed, which then lie on top. */
void overlays_install(const struct resolved *resolved, int stage, int layer);
