/* Decides which mode or permission profile a command gets. */
#pragma once

#include "config/keys.h"
#include "config/settings.h"

struct selection {
    const char *name;           /* of the mode or the profile */
    const struct value *cause;  /* the setting that chose it; NULL for the default */
    const char *default_reason; /* then why that is what it is */
    bool is_mode;               /* then [sandbox_workspace_write] applies */
    /* The built-in that it is or extends. A profile that extends none starts with nothing. */
    bool has_base;
    enum sandbox_mode base;
    const struct value *profile; /* a defined one, merged over those that it extends; or NULL */
    /* The requirement for which the profile has lost its writing and its network, or NULL. */
    const struct value *curbed_by;
    const struct value *demoted_by; /* the same for a mode as well as a profile */
};

int selection_make(struct settings *settings, struct selection *selection, struct error *error);

/* Makes it read-only, because `requirement` forbids it. */
int selection_fall_back(struct settings *settings, const struct value *requirement,
                        struct selection *selection, struct error *error);
