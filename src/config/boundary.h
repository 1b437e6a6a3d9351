/* Turns settings into the policy of a command. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

struct boundary {
    enum sandbox_mode mode;
    struct policy policy;
};

int boundary_build(struct settings *settings, struct boundary *boundary, struct error *error);

const char *mode_name(enum sandbox_mode mode);
