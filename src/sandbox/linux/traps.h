/* The seccomp filters, one for each set of traps. tools/make_filters.c compiles them. */
#pragma once

#include <linux/filter.h>

/* The groups of system calls that go to the broker. */
enum trap {
    TRAP_NAMES = 1 << 0,     /* mkdir, mknod, symlink, link, rename */
    TRAP_NEW_FILES = 1 << 1, /* open with O_CREAT */
    TRAP_SOCKETS = 1 << 2,   /* bind, connect, and the making of unix datagram sockets */
};

/* The sets of groups that a plan can ask for. Each costs a filter in the executable. */
static const unsigned trap_sets[] = {
    0,
    TRAP_NAMES,
    TRAP_NEW_FILES,
    TRAP_NAMES | TRAP_NEW_FILES,
    TRAP_SOCKETS,
    TRAP_SOCKETS | TRAP_NAMES,
    TRAP_SOCKETS | TRAP_NEW_FILES,
    TRAP_SOCKETS | TRAP_NAMES | TRAP_NEW_FILES,
};

/* For a set that is not listed, the empty program, which the kernel refuses. */
struct sock_fprog filter_for(unsigned traps);
