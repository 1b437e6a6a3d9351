/* What the broker has stile do about a single name, while a call waits. */
#pragma once

#include "sandbox/linux/broker/lookup.h"
#include "sandbox/linux/plan.h"

/* Sends for stile to make the missing single name at `place`. If it does, fail the call. */
bool errand_send(const struct caller *caller, enum errand errand, const struct place *place);

/* Sends for stile if a single name has become a folder by other means: nothing in it can be changed
 * until it is a root, with a root's protected paths. If it does, fail the call. */
bool errand_send_for_new_root(const struct plan *plan, const struct caller *caller);

/* Whether stile has made the folder for this call. It then gets its mode. */
bool errand_take_folder(const struct plan *plan, const struct caller *caller,
                        const struct place *place, mode_t mode);

/* Opens the file that stile has made for this call, and gives it its mode. Else -1. */
int errand_take_file(const struct caller *caller, int folder, const char *name, int flags,
                     mode_t mode);
