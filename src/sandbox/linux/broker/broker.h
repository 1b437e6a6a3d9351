/* The thread of init that stands above the floor, and makes the calls that the floor withholds.
 *
 * It only ever widens: without it, every trapped call fails. It sees the command's own mounts, and
 * has no capability over files that the command lacks. */
#pragma once

#include "sandbox/linux/broker/calls.h"

/* Before the command starts. */
int broker_prepare(struct broker *broker, const struct plan *plan, uint64_t capabilities,
                   struct error *error);

/* `broker` must outlive the process. */
int broker_start(struct broker *broker, int listener, struct error *error);
