/* The merged configuration of one run. */
#pragma once

#include "config/places.h"
#include "config/request.h"
#include "config/value.h"

struct settings {
    struct arena *arena;
    const struct request *request;
    struct places places;
    struct working_folder cwd;
    const struct value *root; /* NULL if nothing is set */
    string_list notices;      /* for the user; they quote untrusted text, so escape them */
};

int settings_load(struct arena *arena, const struct request *request, struct settings *settings,
                  struct error *error);

int settings_notice(struct settings *settings, struct error *error, const char *format, ...)
    PRINTF_LIKE(3, 4);
