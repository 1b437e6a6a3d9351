/* User ids and capabilities inside the user namespace. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* The capabilities that the command keeps: for root, those of its own that concern files. */
uint64_t identity_kept_capabilities(void);

/* From outside: gives the process behind `pidfd` the caller's ids, and for root all ids. */
int identity_map(int pidfd, struct error *error);

/* Limits what programs started from the calling thread can gain. Sets errno. */
int identity_bound(uint64_t capabilities);

/* Limits the calling thread itself, for good. Sets errno. */
int identity_limit(uint64_t capabilities);
