/* Evaluates a Seatbelt profile, as far as stile uses the language. The last matching rule wins, and
 * a rule on a specific operation outranks one on a wildcard. An unknown word fails the test. */
#pragma once

#include "sandbox/seatbelt/profile.h"

struct act {
    const char *operation;
    const char *path;
    const char *type;     /* as in vnode-type */
    const char *side;     /* "local" or "remote" */
    const char *protocol; /* "tcp", "udp" or "unix-socket" */
    const char *address;  /* HOST:PORT */
    const char *name;     /* of a service, a sysctl, a command or a target */
};

const struct form *seatbelt_parse(const struct profile *profile);

bool seatbelt_allows(const struct form *rules, struct act act);

/* Call it before the fixture closes. */
void seatbelt_forget(void);
