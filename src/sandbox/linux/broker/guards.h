/* Tells whether a name in a folder is, or leads to, a path that the plan guards.
 *
 * The mounts decide where the broker can write at all. Folders are compared by identity, from a
 * descriptor of their tree, so the answer holds at any depth and if the host moves the tree. */
#pragma once

#include "sandbox/linux/broker/lookup.h"
#include "sandbox/linux/plan.h"

/* One component of a guarded path. */
struct guarded_name {
    int tree;
    const char *folder; /* relative to the tree */
    const char *name;
    bool is_last;
};

typedef VECTOR(struct guarded_name) guard_list;

enum guarding {
    GUARDING_NONE,
    GUARDING_PARENT, /* only a new, empty folder may take this name, and it can't be moved */
    GUARDING_FULL,
};

/* Call in the finished view. */
int guards_open(struct arena *arena, const struct plan *plan, guard_list *guards,
                struct error *error);

void guards_close(const guard_list *guards);

enum guarding guards_check(const guard_list *guards, const struct place *place);
