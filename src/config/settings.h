/* The configuration of one run: its layers, and what they come to. */
#pragma once

#include "config/places.h"
#include "config/request.h"
#include "config/value.h"
#include "state/stamp.h"

struct layer {
    struct source source;
    struct value *tree;  /* NULL if the file is missing or skipped */
    const char *skipped; /* why */
};

struct project {
    const char *root;            /* canonical */
    const struct value *markers; /* project_root_markers, NULL for the default */
    bool marked;                 /* else the root is just the working folder */
    const char *work_tree;       /* the top of the nearest, or NULL */
    const struct value *trust;   /* the root's trust_level, NULL if it is not listed */
    struct stamp stamp;
    bool stamp_is_read;       /* it is, once a folder has turned out to be trusted */
    const char *exposed_file; /* one in use that a command could have written, or NULL */
};

/* What loading was busy with, for `doctor` to say how far it got. */
enum settings_stage {
    STAGE_FILES,
    STAGE_SYNTAX,
    STAGE_PRECEDENCE,
};

struct settings {
    struct arena *arena;
    const struct request *request;
    struct places places;
    bool tmpdir_is_fit;
    bool lacks_system_folder;
    bool has_saved_grants; /* they have been added to `root` */
    struct working_folder cwd;
    struct project project;
    VECTOR(struct layer *) layers;    /* the lowest first */
    const struct value *requirements; /* NULL if there are none */
    struct value *root;               /* the effective values; NULL if nothing is set */
    /* These quote untrusted text, so escape them. Only `doctor` and `explain` show the last two. */
    string_list notices, unknown_keys, disabled_servers;
    enum settings_stage stage;
};

/* Adds a notice that starts with the position and key of `about`, unless that is NULL. */
int settings_notice(struct settings *settings, const struct value *about, struct error *error,
                    const char *format, ...) PRINTF_LIKE(4, 5);

/* Adds the message that `error` holds to one of those lists instead of failing with it. */
int settings_tolerate(struct settings *settings, string_list *list, struct error *error);
