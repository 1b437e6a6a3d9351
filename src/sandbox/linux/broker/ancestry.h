#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Whether the process or thread descends from init. */
bool is_own_process(pid_t process);
