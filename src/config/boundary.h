/* Turns settings into the policy of a command. */
#pragma once

#include "config/selection.h"

struct boundary {
    struct selection selection;
    enum sandbox_mode mode; /* by effect: a profile that writes anywhere is workspace-write */
    const struct value *network_cause; /* the setting that turns the network on or off, or NULL */
    const struct value *network_bar;   /* the administrator's that keeps it off, or NULL */
    struct policy policy;
};

int boundary_build(struct settings *settings, struct boundary *boundary, struct error *error);

/* Fails if a command would get more than the settings allow. */
int boundary_check_enforceable(const struct boundary *boundary, struct error *error);
