/* Decides, with no system call, how this host enforces a resolved policy. */
#pragma once

#include "sandbox/linux/host.h"
#include "sandbox/linux/traps.h"
#include "sandbox/resolve.h"

#include <stdint.h>

/* A mount that gives a path, and all below it, this access. */
struct cover {
    const struct node *node;
    enum access access;
    bool inert_as_file;
};

/* A path in a writable tree that the broker keeps from being made, replaced or moved. */
struct guard {
    const char *tree; /* the writable mount that holds it */
    struct cover cover;
};

struct floor_rule {
    const char *path;
    uint64_t rights;
};

/* The Landlock rule set. */
struct floor {
    uint64_t handled, scoped;
    VECTOR(struct floor_rule) rules;
    /* A right to read that is granted above one of these goes to the entries
     * beside it instead, so that it stays unreadable when the host replaces it. Sorted. */
    string_list unreadable;
};

struct plan {
    const struct resolved *resolved;
    enum level level;
    int landlock_abi;
    bool all_writable;            /* "/" is a root, so the view does not start read-only */
    VECTOR(struct cover) mounts;  /* parents first; without walls they only mark out the regions */
    VECTOR(struct cover) watched; /* covered again whenever the host makes or replaces one */
    VECTOR(struct guard) guards;
    bool allows_git;
    string_list doors;        /* read-only folders in which the broker may change some names */
    string_list single_names; /* the paths of the rules that open one, in a folder that is closed */
    struct floor floor;
    unsigned traps;
    bool withholds_new_files; /* the floor does, in some root */
    unsigned revision;        /* how often it has been widened */
};

/* The devices that every command may use, by their names in /dev. NULL-terminated. */
extern const char *const harmless_devices[];

/* At level gate the traps do not depend on the policy. */
unsigned plan_gate_traps(const struct host *host);

/* Fails if the level can't enforce the policy. */
int plan_make(struct arena *arena, const struct resolved *resolved, const struct host *host,
              struct plan *plan, struct error *error);

/* Whether something unreadable lies at or below `path`. */
bool floor_splits(const struct floor *floor, const char *path);

/* Opens the floor for a cache that has got an overlay, whose own mask hides the secrets in it. */
int plan_add_overlay(struct arena *arena, struct plan *plan, const char *path, struct error *error);
