/* Carries a resolved policy from stile to init, which was forked before there was one.
 * Each function takes over `pipe`. */
#pragma once

#include "sandbox/resolve.h"

/* If it fails, init has gone, and says why itself. */
void handover_send(int pipe, const struct resolved *resolved);

/* The rules arrive without their origins. Fails if stile has given up, or gone. */
int handover_receive(int pipe, struct arena *arena, struct resolved *resolved, struct error *error);
