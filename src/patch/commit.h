/* Changes several files, all of them or none. */
#pragma once

#include "patch/edit.h"

#include <sys/stat.h>

struct file_state {
    struct bytes content; /* a symlink's is its target; `start` is NULL for no file */
    mode_t mode;          /* with the type; 0 for a new file's default */
    uid_t owner;
    gid_t group;
};

struct target {
    const char *path; /* canonical, but for a symlink as the last component */
    const char *name; /* for messages */
    struct file_state old, new;
    bool is_changed;
    bool is_replaced; /* the old file goes, where otherwise it is written over */
};

typedef VECTOR(struct target *) target_list;

int commit_targets(struct arena *arena, const target_list *targets, struct error *error);
