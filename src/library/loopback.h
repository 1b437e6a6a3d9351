#pragma once

#include <stile.h>

struct stile_loopback {
    int handle; /* see sandbox/linux/sharing.h */
};
