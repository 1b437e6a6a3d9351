/* What the parts of the proxy's thread share. */
#pragma once

#include "proxy/divert.h"
#include "proxy/lookups.h"
#include "proxy/proxy.h"
#include "proxy/stream.h"
#include "proxy/vouchers.h"

#include <sys/queue.h>

struct server {
    struct proxy_setup setup;
    struct event_base *base;
    int mailbox;       /* blocks go out on it, and orders come in */
    unsigned revision; /* how often the reach has been widened */
    unsigned tickets;
    bool stopping;
    LIST_HEAD(, connection) connections;
    size_t connection_count, connection_limit;
    LIST_HEAD(, listener) listeners;
    struct conduit spare;
    struct lookups lookups;
    struct divert divert;
    struct vouchers vouchers;
    struct evdns_server_port *resolver;
    struct endpoint last_unknown; /* to the resolver */
};

/* What goes out on the mailbox. */
struct refusal_note {
    unsigned ticket, revision;
    enum hindrance hindrance;
    char target[ENDPOINT_TEXT_SIZE];
};

/* False if nobody will hear of it. */
bool server_report(const struct server *server, const struct endpoint *target, unsigned ticket,
                   enum hindrance hindrance);
