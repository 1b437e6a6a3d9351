/* The calls that the broker makes for a caller. Each returns an answer for caller_answer. */
#pragma once

#include "sandbox/linux/broker/guards.h"

#include <linux/openat2.h>

/* A path argument: the caller's folder descriptor, and the address of the text. */
struct path_argument {
    int at;
    uint64_t address;
};

/* A socket that this run has bound. */
struct own_socket {
    int file; /* pins the inode; -1 for an abstract name */
    const char *name;
    size_t name_length;
};

struct broker {
    struct arena arena; /* the broker thread's own */
    const struct plan *plan;
    int listener;
    uint64_t permitted, effective; /* its capabilities */
    guard_list guards;
    VECTOR(struct own_socket) sockets;
};

long broker_mkdir(const struct broker *broker, const struct caller *caller,
                  struct path_argument path, mode_t mode);
long broker_mknod(const struct broker *broker, const struct caller *caller,
                  struct path_argument path, mode_t mode, unsigned device);
long broker_symlink(const struct broker *broker, const struct caller *caller, uint64_t target,
                    struct path_argument path);
long broker_link(const struct broker *broker, const struct caller *caller,
                 struct path_argument from, struct path_argument to, unsigned flags);
long broker_rename(const struct broker *broker, const struct caller *caller,
                   struct path_argument from, struct path_argument to, unsigned flags);

long broker_open(const struct broker *broker, const struct caller *caller,
                 struct path_argument path, struct open_how how);
long broker_openat2(const struct broker *broker, const struct caller *caller,
                    struct path_argument path, uint64_t how_address, uint64_t how_size);

long broker_bind(struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                 unsigned length);
long broker_connect(const struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                    unsigned length);
/* With `pair_address`, for socketpair. */
long broker_datagram_socket(const struct caller *caller, int type, const uint64_t *pair_address);
