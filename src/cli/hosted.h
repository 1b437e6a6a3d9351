/* stile's side of a run that libstile has started; see library/protocol.h. */
#pragma once

#include "config/request.h"
#include "policy/policy.h"

struct hosting {
    const char *host; /* the id of the process that the run ends with, or NULL */
    bool takes_terminal, shares_loopback, rehearses;
};

/* Takes over what the host has passed. It does nothing in any other run. */
int hosted_enter(struct arena *arena, const struct hosting *hosting, struct request *request,
                 struct error *error);

/* Adds what is no matter of configuration. */
void hosted_complete(const struct hosting *hosting, const struct request *request,
                     struct policy *policy);

struct options;

/* Finds what is wrong with the flags or the configuration, and runs nothing. */
int hosted_rehearse(struct arena *arena, const struct options *options, struct error *error);
