/* What a command may reach when it does not have the host's whole network. */
#pragma once

#include "base/arena.h"
#include "policy/site.h"

enum domain_kind {
    DOMAIN_ALLOW,
    DOMAIN_DENY,
    DOMAIN_CEILING, /* allows nothing itself; see `ceiling_origin` */
};

struct domain_rule {
    const char *pattern; /* from domain_pattern_parse */
    enum domain_kind kind;
    const char *origin;
    bool is_binding; /* it is the administrator's */
};

struct port_rule {
    uint16_t port;
    const char *origin;
};

typedef VECTOR(struct port_rule) port_list;

/* Zero-initialised, it allows nothing. */
struct reach {
    bool filtered;      /* the command is told of the proxy */
    bool limited;       /* only GET, HEAD and OPTIONS, and no tunnels */
    bool private_too;   /* an allowed name or pattern may lead to a private address */
    bool without_socks; /* the proxy speaks only HTTP */
    bool direct;        /* the caller's own proxy is not used */
    /* If set, only what a DOMAIN_CEILING matches can be allowed, by rule or by port. */
    const char *ceiling_origin;
    VECTOR(struct domain_rule) domains;
    port_list ports;     /* services on the host's loopback */
    port_list published; /* the command's servers, shown there */
};

/* Gives the pattern one spelling, and drops its port. */
bool domain_pattern_parse(const char *text, char pattern[HOST_TEXT_SIZE]);

#define DOMAIN_PATTERN_ADVICE "write example.com, *.example.com, **.example.com or an address"

enum admission {
    ADMISSION_ALLOWED,
    ADMISSION_UNLISTED,
    ADMISSION_PRIVATE, /* it is not public, and no rule names it exactly */
    /* No further step can allow these two. */
    ADMISSION_DENIED,
    ADMISSION_ABOVE_CEILING,
};

struct reach_ruling {
    enum admission admission;
    const char *pattern; /* of the rule that decided, or NULL */
    const char *origin;  /* or NULL */
    bool is_binding;
};

struct reach_ruling reach_decide(const struct reach *reach, const struct endpoint *endpoint);

/* For the host's loopback under all its names: a deny of one counts, else the best. */
struct reach_ruling reach_decide_port(const struct reach *reach, uint16_t port);

/* For an address that the allowed `name` has resolved to. */
struct reach_ruling reach_decide_resolved(const struct reach *reach, const struct endpoint *name,
                                          const struct site *address);

static inline bool admission_is_final(enum admission admission)
{
    return admission == ADMISSION_DENIED || admission == ADMISSION_ABOVE_CEILING;
}

/* The narrowest flag that would allow an endpoint, unless its admission is final. */
struct reach_step {
    const char *flag;
    char argument[HOST_TEXT_SIZE];
};
struct reach_step reach_step(const struct reach *reach, const struct endpoint *endpoint);

const struct port_rule *port_find(const port_list *ports, uint16_t port);
