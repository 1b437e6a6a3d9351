/* Where there is no broker, a missing protected path needs something for a mount to sit on.
 *
 * A placeholder shows what it is, so that any run can clear it away after a crash: an empty folder
 * with a mode that nothing else has, which git does not list, or a symlink to nowhere, which no
 * search takes for a repository. Each run that relies on one holds a lock on the folder above. */
#pragma once

#include "sandbox/resolve.h"

#include <sys/stat.h>

struct placeholder {
    const char *name;
    int folder; /* holds the lock */
};

typedef VECTOR(struct placeholder) placeholder_list;

bool is_placeholder(int folder, const char *path, const struct stat *status);

/* Makes sure that something stays at node->path, and fills in the rest of the node. Its type is 0
 * if the command could not create anything there either. */
int placeholder_hold(struct arena *arena, placeholder_list *held, struct node *node, bool as_folder,
                     struct error *error);

/* Removes those that no other run holds. */
void placeholders_release(placeholder_list *held);
