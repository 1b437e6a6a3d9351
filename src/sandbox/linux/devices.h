/* The command's small /dev. */
#pragma once

#include "sandbox/linux/descriptors.h"

/* Copies of the host's device nodes, taken before its mounts are sealed. */
struct device {
    const char *name; /* below /dev */
    int mount;
};

typedef VECTOR(struct device) device_list;

/* Whether every command can read and write this device, given by its name below /dev. */
bool devices_include(const char *name);

/* The harmless devices, and the terminals among `inherited`. */
int devices_copy(struct arena *arena, const inherited_list *inherited, device_list *devices,
                 struct error *error);

/* Builds /dev from the folders "dev" and "shm" that it makes in the attached tmpfs `stage`. */
int devices_install(int stage, const device_list *devices, struct error *error);
