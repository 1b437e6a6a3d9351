/* Resolves names outside the sandbox, by /etc/hosts and the servers of /etc/resolv.conf. */
#pragma once

#include "policy/site.h"

#include <event2/event.h>
#include <sys/queue.h>
#include <time.h>

enum {
    MOST_ADDRESSES = 8 /* of each family */
};

struct addresses {
    size_t count;
    struct in6_addr items[2 * MOST_ADDRESSES]; /* IPv4 first */
    bool not_asked;                            /* for want of room */
};

struct lookups {
    struct event_base *base;
    void (*finished)(void *argument); /* one look-up or more has */
    void *argument;
    struct evdns_base *dns; /* only while it is in use */
    struct event *rest;
    LIST_HEAD(, lookup) known;
    size_t count, pending;
};

/* False while the answer is awaited: call again after `finished`. A name that has no address gives
 * none. `forgiving` is for a caller that can do without, and so takes an old failure. */
bool lookups_find(struct lookups *lookups, const struct site *site, bool forgiving,
                  struct addresses *addresses);

void lookups_close(struct lookups *lookups);
