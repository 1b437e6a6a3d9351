/* What the host's sockets and devices give a command that may use them. Paths are canonical. */
#pragma once

#include <stdbool.h>

/* Whether these are nodes of one GPU driver, none of which is of use alone. */
bool devices_go_together(const char *left, const char *right);

/* Whether a step can open the device at all: the user's other terminals stay closed. */
bool device_can_be_allowed(const char *path);

/* Sentences for a remedy. */
const char *socket_warning(const char *path);
const char *device_warning(const char *path, bool is_disk);
