/* The seccomp filters, one for each set of traps. tools/make_filters.c compiles them. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* The groups of system calls that go to the broker. */
enum trap {
    TRAP_NAMES = 1 << 0,     /* mkdir, mknod, symlink, link, rename */
    TRAP_NEW_FILES = 1 << 1, /* open with O_CREAT */
    TRAP_SOCKETS = 1 << 2,   /* bind, connect, and the making of unix datagram sockets */
    /* All else that walls would hold: changes by descriptor, the network, IPC, others' settings. */
    TRAP_NO_WALLS = 1 << 3,
    TRAP_SIGNALS = 1 << 4,
    /* Not a trap: with no broker to tell them apart, all unix sockets but pairs are refused. */
    REFUSE_UNIX_SOCKETS = 1 << 5,

    /* Nor is this. O_ASYNC on a terminal signals its foreground group, which may lie outside. */
    REFUSE_ASYNC = 1 << 6,
    TRAP_CHANGES = 1 << 7, /* every other change to a file that is named by a path */
    TRAP_CONNECT = 1 << 8, /* bind and connect, just to look at them */
    TRAP_SETS = 1 << 9,
    TRAPS_OF_FULL = TRAP_NAMES | TRAP_NEW_FILES | TRAP_SOCKETS,
    TRAPS_OF_FILES = TRAP_NAMES | TRAP_NEW_FILES | TRAP_CHANGES,
    TRAPS_OF_GATE = TRAPS_OF_FILES | TRAP_SOCKETS | TRAP_NO_WALLS,
};

/* Only these sets have a filter. */
static inline bool traps_can_occur(unsigned traps)
{
    traps &= ~(unsigned)REFUSE_ASYNC;
    return traps <= TRAPS_OF_FULL || (traps & ~(unsigned)TRAP_SIGNALS) == TRAPS_OF_GATE ||
           traps == REFUSE_UNIX_SOCKETS || (traps & ~(unsigned)TRAP_SOCKETS) == TRAPS_OF_FILES ||
           traps == (TRAPS_OF_FILES | TRAP_CONNECT);
}

static inline bool traps_need_broker(unsigned traps)
{
    return traps & ~(unsigned)(REFUSE_UNIX_SOCKETS | REFUSE_ASYNC);
}

/* For a set that can't occur, the empty program, which the kernel refuses. */
struct sock_fprog filter_for(unsigned traps);
