/* A running command, as its host sees it. */
#pragma once

#include "base/arena.h"

#include <stile.h>

struct stile_process {
    int control, pidfd;
    int poller; /* over those two, until the last event has been taken */
    int host;
    int last_signal;
    struct arena lasting;
    VECTOR(unsigned) open_questions; /* 0 for one that has been answered */
    bool ended;
    int status; /* as stile_wait returns it, with `cause` if that is -1 */
    struct error cause;
    struct arena arena; /* of `event` */
    struct stile_event event;
};
