/* User ids and capabilities inside the user namespace. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The capabilities that the command keeps: for root, those of its own that concern files. */
uint64_t identity_kept_capabilities(void);

/* From outside: gives the process behind `pidfd` the caller's ids, and for root all ids. */
int identity_map(int pidfd, struct error *error);

/* Limits the calling thread, and all that it starts, to `capabilities`. Sets errno. */
int identity_limit(uint64_t capabilities);
