/* Asks the kernel about the sockets of the calling thread's network. */
#pragma once

#include <linux/netlink.h>
#include <stdbool.h>

/* Calls `visit` on each socket that the request, which starts with its header, selects. False if
 * the kernel answers with an error, as it does for a single socket that is gone. */
bool diag_each(const struct nlmsghdr *request,
               void (*visit)(const struct nlmsghdr *reply, void *context), void *context);
