/* Keeps the host's unix sockets out of reach where Landlock can't, before its ABI 9.
 *
 * A socket is the command's own if the broker bound it. No floor covers connect, so every connect
 * is performed: the caller could swap the descriptor or the address under a continued one. */
#include "base/file.h"
#include "sandbox/linux/broker/calls.h"
#include "sandbox/linux/broker/dial.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAME_OFFSET = offsetof(struct sockaddr_un, sun_path),
    TYPE_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
};

/* Returns the caller's socket. The address is left NUL-terminated. */
static int read_arguments(const struct caller *caller, int fd, uint64_t from, unsigned length,
                          struct address *address)
{
    *address = (struct address){.storage = {0}, .length = length};
    AUTO_CLOSE int socket = caller_borrow_fd(caller, fd);
    if (socket < 0)
        return -1;
    errno = EINVAL;
    if (length > sizeof address->storage ||
        caller_read(caller, from, &address->storage, length) < 0)
        return -1;
    errno = EINVAL;
    if ((address->any.sa_family == AF_UNIX && length > sizeof address->local) ||
        !caller_is_waiting(caller))
        return -1;
    return take_fd(&socket);
}

/* A path may fill sun_path, and then ends in the zeroes after it. */
static const char *name_of(const struct address *address)
{
    return (const char *)&address->storage + NAME_OFFSET;
}

static struct address address_of(const char *path)
{
    struct address address = {.local = {.sun_family = AF_UNIX}};
    size_t length = strnlen(path, sizeof address.local.sun_path);
    memcpy(address.local.sun_path, path, length);
    address.length = (socklen_t)(NAME_OFFSET + length);
    return address;
}

static bool is_own_name(const struct broker *broker, const struct address *address)
{
    size_t length = address->length - NAME_OFFSET;
    VECTOR_EACH (own, &broker->sockets)
        if (own->name && own->name_length == length &&
            memcmp(own->name, name_of(address), length) == 0)
            return true;
    return false;
}

static bool is_reachable_file(const struct broker *broker, int file)
{
    struct stat wanted;
    struct stat status;
    if (fstat(file, &wanted) < 0)
        return false;
    VECTOR_EACH (own, &broker->sockets)
        if (own->file >= 0 && fstat(own->file, &status) == 0 && same_file(&status, &wanted))
            return true;
    VECTOR_EACH (path, &broker->plan->resolved->sockets)
        if (stat(*path, &status) == 0 && same_file(&status, &wanted))
            return true;
    return false;
}

/* Whether a socket of this type gets no answer at `file`. */
static bool is_silent(int file, int type)
{
    struct address address = address_of(path_of_fd(file).text);
    AUTO_CLOSE int probe = socket(AF_UNIX, type | TYPE_FLAGS, 0);
    return probe >= 0 && connect(probe, &address.any, address.length) < 0 && errno == ECONNREFUSED;
}

/* A server that finds a stale socket removes it, but only on ECONNREFUSED. A datagram socket finds
 * that out with no connection being made. */
static int refusal_for(int file)
{
    return is_silent(file, SOCK_DGRAM) ? ECONNREFUSED : EACCES;
}

static void remember_file(struct broker *broker, int socket, const struct place *place)
{
    int type = 0;
    socklen_t size = sizeof type;
    AUTO_CLOSE int file = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    /* Another run might have moved a host's socket here just now. Ours is not listening yet. */
    if (file < 0 || getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) < 0 ||
        !is_silent(file, type))
        return;
    struct stat status;
    VECTOR_EACH (own, &broker->sockets) {
        if (own->file >= 0 && fstat(own->file, &status) == 0 && status.st_nlink == 0) {
            replace_fd(&own->file, take_fd(&file));
            return;
        }
    }
    if (VECTOR_PUSH(&broker->arena, &broker->sockets, (struct own_socket){.file = file}))
        take_fd(&file);
}

/* The kernel may have chosen the name. */
static void remember_name(struct broker *broker, int socket)
{
    struct address address = {.length = sizeof address.storage};
    if (!broker->plan->resolved->network ||
        getsockname(socket, &address.any, &address.length) < 0 || address.length <= NAME_OFFSET ||
        is_own_name(broker, &address))
        return;
    size_t length = address.length - NAME_OFFSET;
    struct own_socket own = {-1, arena_strndup(&broker->arena, name_of(&address), length), length};
    (void)VECTOR_PUSH(&broker->arena, &broker->sockets, own);
}

static long bind_path(struct broker *broker, const struct caller *caller, int socket,
                      struct address address)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    char buffer[PATH_MAX];
    (void)snprintf(place.path, sizeof place.path, "%s", name_of(&address));
    AUTO_CLOSE int cwd = caller_open_fd(caller, AT_FDCWD);
    if (cwd < 0 || lookup_place_from(caller, cwd, &place) < 0)
        return -1;
    /* getsockname gives back the path as it was bound. So keep the caller's spelling, unless that
     * means something else to the broker. */
    const char *folder = place_split(&place, buffer);
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS};
    AUTO_CLOSE int plain = (int)syscall(SYS_openat2, cwd, folder, &how, sizeof how);
    if (plain < 0)
        address = address_of(place.last);
    if ((plain < 0 || place.path[0] != '/') && fchdir(plain < 0 ? place.folder : cwd) < 0)
        return -1;
    if (bind(socket, &address.any, address.length) < 0)
        return -1;
    remember_file(broker, socket, &place);
    return 0;
}

long broker_bind(struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                 unsigned length)
{
    struct address address;
    AUTO_CLOSE int socket = read_arguments(caller, fd, from, length, &address);
    /* Safe whatever it turns into: a socket that is bound unseen is just not the command's own. */
    if (socket < 0 || address.any.sa_family != AF_UNIX)
        return ANSWER_CONTINUE;
    if (name_of(&address)[0])
        return bind_path(broker, caller, socket, address);
    if (bind(socket, &address.any, address.length) < 0)
        return -1;
    remember_name(broker, socket);
    return 0;
}

long broker_connect(const struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                    unsigned length)
{
    struct address address;
    AUTO_CLOSE int socket = read_arguments(caller, fd, from, length, &address);
    AUTO_CLOSE int file = -1;
    if (socket < 0)
        return -1;
    bool named = address.any.sa_family == AF_UNIX && length > NAME_OFFSET;
    if (named && name_of(&address)[0]) {
        file = lookup_file(caller, AT_FDCWD, name_of(&address), true);
        if (file < 0)
            return -1;
        if (!is_reachable_file(broker, file)) {
            errno = refusal_for(file);
            return -1;
        }
        address = address_of(path_of_fd(file).text);
    } else if (named && broker->plan->resolved->network && !is_own_name(broker, &address)) {
        /* Abstract names belong to the network namespace, which is the host's here. */
        errno = ECONNREFUSED;
        return -1;
    }
    return dial(caller, take_fd(&socket), take_fd(&file), &address);
}

/* A datagram socket reaches any name with sendmsg, which no filter can see into. A sequenced one
 * keeps the bounds of messages too, and ignores such a name. */
long broker_datagram_socket(const struct caller *caller, int type, const uint64_t *pair_address)
{
    int substitute = SOCK_SEQPACKET | SOCK_CLOEXEC | (type & SOCK_NONBLOCK);
    bool close_on_exec = type & SOCK_CLOEXEC;
    if (!pair_address)
        return caller_give_fd(caller, socket(AF_UNIX, substitute, 0), close_on_exec);
    int pair[2];
    if (socketpair(AF_UNIX, substitute, 0, pair) < 0)
        return -1;
    pair[0] = caller_give_fd(caller, pair[0], close_on_exec);
    pair[1] = caller_give_fd(caller, pair[1], close_on_exec);
    return pair[0] < 0 || pair[1] < 0 ? -1 : caller_write(caller, *pair_address, pair, sizeof pair);
}
