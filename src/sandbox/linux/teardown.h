/* Leaves the taking apart of the mounts to a kernel worker, as already happens for the network.
 *
 * Whoever drops the last reference to a mount namespace does that work, and it would be init, which
 * stile waits for. So a reference is parked in a socket that holds itself. Once stile has closed
 * that, the kernel's collector of unix sockets frees both. */
#pragma once

struct teardown {
    int ends[2];
};

/* Before init is forked. Without these calls, or if one fails, ending merely takes longer. */
void teardown_open(struct teardown *teardown);

/* In init. It closes init's ends. */
void teardown_park(struct teardown *teardown);

/* In stile, once init has been reaped. */
void teardown_close(struct teardown *teardown);
