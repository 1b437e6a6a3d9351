/* The command's small /dev. */
#pragma once

#include "sandbox/linux/descriptors.h"
#include "sandbox/system.h"

/* Copies of the host's device nodes, taken before its mounts are sealed. */
struct device {
    const char *name; /* below /dev */
    int mount;
};

typedef VECTOR(struct device) device_list;

/* The harmless devices, and the terminals among `inherited`. */
int devices_copy(struct arena *arena, const inherited_list *inherited, device_list *devices,
                 struct error *error);

/* Builds /dev from the folders "dev" and "shm" that it makes in the attached tmpfs `stage`. */
int devices_install(int stage, const device_list *devices, struct error *error);

/* Keeps a copy of the host's whole /dev, taken before sealing, in the stage and so out of sight. */
int devices_keep_hosts(int stage, int copy, struct error *error);

/* From that copy, adds to the command's /dev the passages that it lacks. */
int devices_pass(int stage, const struct resolved *resolved, struct error *error);
