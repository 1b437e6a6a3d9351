/* Reads the packets that stile sends under --control. */
#pragma once

#include "base/arena.h"

#include <stile.h>

/* Returns 1 for an event, and 0 for a packet that is none, or of a kind that is newer than this
 * library. For STILE_EVENT_ENDED it sets `*status`, to -1 if the command could not be confined.
 * `packet` ends with a NUL, and is kept. Fails only for lack of memory. */
int event_parse(struct arena *arena, const char *packet, struct stile_event *event, int *status);
