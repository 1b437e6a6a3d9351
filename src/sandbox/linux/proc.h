/* The command's fresh /proc. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/* Mounts it read-only. For root, `*settings` gets /proc/sys as it lies under its seal. */
int proc_mount(bool as_root, int *settings, struct error *error);

/* Makes all but the seals writable, as debuggers write to /proc/PID/mem. Sets errno. */
int proc_open_up(void);
