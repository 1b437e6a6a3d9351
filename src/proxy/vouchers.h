/* Tells the command's connections from others', where the proxy listens on the host's loopback.
 *
 * The broker hands over each socket that it is about to connect. While the proxy holds that, no
 * other socket can have the same two addresses. */
#pragma once

#include <event2/event.h>
#include <stdbool.h>
#include <sys/queue.h>

struct vouchers {
    int channel;
    struct event *event;
    TAILQ_HEAD(, voucher) waiting;
    size_t count, limit; /* past it, the oldest is dropped */
};

bool vouchers_open(struct vouchers *vouchers, struct event_base *base, int channel, size_t limit);
void vouchers_close(struct vouchers *vouchers);

/* Whether the peer of a socket that has just been accepted is the command's. */
bool vouchers_redeem(struct vouchers *vouchers, int accepted);
