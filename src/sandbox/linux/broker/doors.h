/* With walls, lets the broker change what the policy allows on a read-only mount: single names,
 * which no mount can stand for. A door is a writable copy of a folder that is attached nowhere, and
 * the command never gets a descriptor of a folder behind one. */
#pragma once

#include "sandbox/linux/broker/lookup.h"
#include "sandbox/linux/plan.h"

struct door {
    const char *path;
    int mount;
};

typedef VECTOR(struct door) door_list;

/* Call in the finished view. Where the host itself has a folder read-only, it gets no door. */
int doors_open(struct arena *arena, const struct plan *plan, door_list *doors, struct error *error);

void doors_close(door_list *doors);

/* The writable twin of `file`, whatever the policy says; -1 if it has none. */
int door_pass(const door_list *doors, int file);

/* If `*file` was opened through a door, replaces it by its twin in the view, which has a true path.
 */
void door_leave(const door_list *doors, int *file);

/* If the policy lets `*file` be changed and that takes a door, replaces it by its twin there. */
void door_to_file(const struct plan *plan, const door_list *doors, int *file);

/* For a name that may be changed, and that takes a door: its folder's twin there. Else -1. */
int door_to_folder(const struct plan *plan, const door_list *doors, const struct place *place);

/* Moves the place to that twin. */
void door_to_place(const struct plan *plan, const door_list *doors, struct place *place);
