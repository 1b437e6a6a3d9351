/* User ids and capabilities inside the user namespace. Failure is -1 with errno set. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* The capabilities that the command keeps: for root, those of its own that concern files. */
uint64_t identity_kept_capabilities(void);

/* Those of a thread, or with 0 of the calling one. */
int identity_effective_capabilities(pid_t thread, uint64_t *effective);

/* From outside: gives the process behind `pidfd` the caller's ids, and for root all ids. */
int identity_map(int pidfd);

/* Limits what programs started from the calling thread can gain.  */
int identity_bound(uint64_t capabilities);

/* Limits the calling thread itself, for good.  */
int identity_limit(uint64_t capabilities);

/* Switches on just `effective` among the thread's capabilities, `permitted`. */
int identity_use(uint64_t effective, uint64_t permitted);
