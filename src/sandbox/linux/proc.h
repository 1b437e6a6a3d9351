/* The command's fresh /proc. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/* Mounts it read-only. With `seal`, the kernel's own entries will stay so.
 * `*settings` gets /proc/sys as it lies under any seal. */
int proc_mount(bool seal, int *settings, struct error *error);

/* Makes all but the seals writable, as debuggers write to /proc/PID/mem. Sets errno. */
int proc_open_up(void);

/* Starts this namespace's process ids at a random number. Otherwise all runs would have the same
 * ones, and trip over each other's files in /tmp. Call it before proc_mount. */
void proc_scatter_pids(void);
