/* Turns a resolved policy into a profile for Seatbelt, the sandbox of macOS, on any system. */
#pragma once

#include "sandbox/resolve.h"

/* A run's own folder. The command can write only its SEATBELT_SCRATCH, which becomes $TMPDIR. */
#define SEATBELT_FOLDER "/private/tmp/stile-XXXXXX"
#define SEATBELT_SCRATCH "tmp"

/* What is known only once a run starts. */
struct profile_facts {
    const char *folder;    /* made from SEATBELT_FOLDER */
    const char *proxy;     /* localhost:PORT, or NULL */
    string_list terminals; /* that the command inherits */
};

struct profile {
    const char *text;       /* no path of the policy is part of it */
    string_list parameters; /* a name, its value, the next name, ..., NULL */
};

int profile_make(struct arena *arena, const struct policy *policy, const struct resolved *resolved,
                 const struct profile_facts *facts, struct profile *profile, struct error *error);

/* The same for a run that does not start, with stand-ins for the facts. */
int profile_preview(struct arena *arena, const struct policy *policy,
                    const struct resolved *resolved, struct profile *profile, struct error *error);
