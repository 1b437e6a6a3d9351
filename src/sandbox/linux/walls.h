/* The command's network and its view of the file system, built inside the new namespaces.
 *
 * The order matters. What stays writable is copied first, since a copy inherits its mount's flags.
 * Then every mount is sealed, /dev and /proc are replaced, and the covers go on, parents first. */
#pragma once

#include "sandbox/linux/devices.h"
#include "sandbox/linux/network.h"
#include "sandbox/linux/plan.h"

struct walls {
    int *sources;
    device_list devices;
    struct network network;
    int settings;
    int stage; /* a private tmpfs, out of sight under /dev, that the blanks come from */
};

/* The part that needs no user ids, and runs while those are being mapped. */
int walls_seal(struct arena *arena, const struct plan *plan, inherited_list *inherited,
               struct walls *walls, struct error *error);

int walls_finish(const struct plan *plan, struct walls *walls, struct error *error);

/* Call it as late as possible. */
int walls_enter_network(const struct plan *plan, struct walls *walls, struct error *error);
