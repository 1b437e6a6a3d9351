/* From a trapped call's number and arguments to the function that deals with it. */
#pragma once

#include "sandbox/linux/broker/calls.h"

/* Returns an answer for caller_answer: ENOSYS for a call that it does not know. */
long dispatch(struct broker *broker, const struct caller *caller, const struct seccomp_data *call);
