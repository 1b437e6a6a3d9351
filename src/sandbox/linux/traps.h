/* The seccomp filters, one for each set of traps. tools/make_filters.c compiles them. */
#pragma once

#include <linux/filter.h>

/* The groups of system calls that go to the broker. */
enum trap {
    TRAP_NAMES = 1 << 0,     /* mkdir, mknod, symlink, link, rename */
    TRAP_NEW_FILES = 1 << 1, /* open with O_CREAT */
    TRAP_SOCKETS = 1 << 2,   /* bind, connect, and the making of unix datagram sockets */
    TRAP_SETS = 1 << 3,
};

extern const struct sock_fprog filters[TRAP_SETS];
