/* Keeps the host's sockets out of reach where Landlock and a network namespace can't.
 *
 * A unix socket is the command's own if the broker bound it. No floor covers connect, so every
 * connect is performed: the caller could swap the descriptor or the address under a continued one.
 */
#include "base/file.h"
#include "base/path.h"
#include "base/thread.h"
#include "sandbox/linux/broker/access.h"
#include "sandbox/linux/broker/blocks.h"
#include "sandbox/linux/broker/reach.h"
#include "sandbox/linux/floor.h"
#include "state/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    NAME_OFFSET = offsetof(struct sockaddr_un, sun_path),
    TYPE_FLAGS = SOCK_NONBLOCK | SOCK_CLOEXEC,
};

/* Returns the caller's socket. The address is left NUL-terminated. */
static int read_arguments(struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                          unsigned length, struct address *address)
{
    *address = (struct address){.storage = {0}, .length = length};
    AUTO_CLOSE int socket = copies_borrow(&broker->copies, caller, fd);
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

static bool shares_network(const struct plan *plan)
{
    return plan->resolved->network || plan->level == LEVEL_GATE;
}

static bool has_only_loopback(const struct plan *plan)
{
    return plan->level == LEVEL_GATE && !plan->resolved->network;
}

static bool is_kept_to_loopback(const struct plan *plan, int family)
{
    return has_only_loopback(plan) && (family == AF_INET || family == AF_INET6);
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

/* Once that socket is closed, a program on the host can take its name. */
static bool is_own_name(const struct broker *broker, int socket, const struct address *address)
{
    size_t length = address->length - NAME_OFFSET;
    int type = socket_option(socket, SO_TYPE);
    VECTOR_EACH (own, &broker->sockets)
        if (own->name && own->name_length == length &&
            memcmp(own->name, name_of(address), length) == 0 && own->type == type &&
            unix_socket_exists(own->inode))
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
    if (resolved_passage(broker->plan->resolved, &wanted))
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
    AUTO_CLOSE int file = openat(place->folder, place->name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    /* Another run might have moved a host's socket here just now. Ours is not listening yet. */
    if (file < 0 || !is_silent(file, socket_option(socket, SO_TYPE)))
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
    struct stat status;
    if (!shares_network(broker->plan) || getsockname(socket, &address.any, &address.length) < 0 ||
        address.length <= NAME_OFFSET || fstat(socket, &status) < 0)
        return;
    size_t length = address.length - NAME_OFFSET;
    struct own_socket own = {-1, arena_strndup(&broker->arena, name_of(&address), length), length,
                             socket_option(socket, SO_TYPE), status.st_ino};
    (void)VECTOR_PUSH(&broker->arena, &broker->sockets, own);
}

struct binding {
    int socket, folder;
    const struct address *address;
    int cause;
};

/* The path is resolved a second time, so this thread may make a socket only where that was checked.
 */
static void *bind_in_folder(void *argument)
{
    struct binding *binding = argument;
    bool bound = floor_keep_sockets_in(binding->folder) == 0 &&
                 bind(binding->socket, &binding->address->any, binding->address->length) == 0;
    binding->cause = bound ? 0 : errno;
    return NULL;
}

static long bind_path(struct broker *broker, const struct caller *caller, int socket,
                      struct address address)
{
    AUTO_PLACE struct place place = PLACE_EMPTY;
    char buffer[PATH_MAX];
    (void)snprintf(place.path, sizeof place.path, "%s", name_of(&address));
    AUTO_CLOSE int cwd = lookup_fd(caller, AT_FDCWD);
    if (cwd < 0 || lookup_place_from(caller, cwd, &place) < 0)
        return -1;
    if (guards_check(&broker->guards, &place) == GUARDING_FULL || !may_name(broker->plan, &place) ||
        is_single_name(broker->plan, &place)) {
        errno = place_is_taken(&place) ? EADDRINUSE : EACCES;
        return block_name(broker, caller, &place, NAMING_MAKES_SPECIAL, -1);
    }
    if (caller_adopt_umask(caller) < 0)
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
    struct binding binding = {socket, place.folder, &address, 0};
    pthread_t thread;
    if (start_thread_beside(bind_in_folder, &binding, &thread) < 0)
        return -1;
    pthread_join(thread, NULL);
    errno = binding.cause;
    if (errno)
        return block_name(broker, caller, &place, NAMING_MAKES_SPECIAL, -1);
    remember_file(broker, socket, &place);
    return 0;
}

/* A UDP socket could take the datagrams of a host's service that shares its port. */
static long bind_to_loopback(const struct plan *plan, int socket, const struct address *address)
{
    if (is_kept_to_loopback(plan, socket_option(socket, SO_DOMAIN))) {
        bool datagrams = socket_option(socket, SO_TYPE) == SOCK_DGRAM;
        errno = datagrams ? EACCES : EADDRNOTAVAIL;
        if (datagrams || !is_kept_to_loopback(plan, address->any.sa_family) ||
            !loopback_is_local(&address->storage))
            return -1;
    }
    return bind(socket, &address->any, address->length);
}

long broker_join_multicast(const struct broker *broker)
{
    errno = ENODEV; /* The kernel would announce it to the network. */
    return has_only_loopback(broker->plan) ? -1 : ANSWER_CONTINUE;
}

/* Where the floor tells the host's sockets from the command's, the broker only looks on. */
static bool is_onlooker(const struct broker *broker)
{
    return !(broker->plan->traps & TRAP_SOCKETS);
}

static bool peek(const struct caller *caller, uint64_t from, unsigned length,
                 struct address *address)
{
    *address = (struct address){.storage = {0}, .length = length};
    return length < sizeof address->storage &&
           caller_read(caller, from, &address->storage, length) == 0;
}

/* Returns whether the broker has to make the call, in a folder that was granted since the start. */
static bool look_at_bind(struct broker *broker, const struct caller *caller, uint64_t from,
                         unsigned length)
{
    struct address address;
    AUTO_PLACE struct place place = PLACE_EMPTY;
    if (!peek(caller, from, length, &address) || address.any.sa_family != AF_UNIX ||
        !name_of(&address)[0])
        return false;
    /* Files are dated by this clock. */
    if (!broker->first_bind.tv_sec)
        clock_gettime(CLOCK_REALTIME_COARSE, &broker->first_bind);
    return broker->plan->revision && path_copy(place.path, name_of(&address)) &&
           lookup_place(caller, AT_FDCWD, &place) == 0 && may_change_place(broker->plan, &place) &&
           !floor_serves(broker->plan, place.folder, FLOOR_MAKES_SOCKETS);
}

static bool is_older_than_own(const struct broker *broker, int file)
{
    struct stat status;
    return !broker->first_bind.tv_sec ||
           (fstat(file, &status) == 0 &&
            record_time(status.st_ctim) < record_time(broker->first_bind));
}

/* Returns whether the broker has to make the call, for a socket that the floor knows nothing of. */
static bool look_at_connect(struct broker *broker, const struct caller *caller, int fd,
                            uint64_t from, unsigned length)
{
    struct address address;
    if (!peek(caller, from, length, &address))
        return false;
    block_address(broker, caller, fd, &address);
    AUTO_CLOSE int file = address.any.sa_family == AF_UNIX
                              ? lookup_file(caller, AT_FDCWD, name_of(&address), true)
                              : -1;
    if (file < 0)
        return false;
    if (is_reachable_file(broker, file))
        return broker->plan->revision;
    if ((is_sealed(file) || is_older_than_own(broker, file)) && refusal_for(file) == EACCES)
        block_socket_file(caller, file);
    return false;
}

long broker_bind(struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                 unsigned length)
{
    struct address address;
    if (is_onlooker(broker) && !look_at_bind(broker, caller, from, length))
        return ANSWER_CONTINUE;
    if (broker->copies.needed)
        copies_note_bind(&broker->copies, caller_socket_inode(caller, fd));
    AUTO_CLOSE int socket = read_arguments(broker, caller, fd, from, length, &address);
    if (has_only_loopback(broker->plan) && (socket < 0 || address.any.sa_family != AF_UNIX))
        return socket < 0 ? -1 : bind_to_loopback(broker->plan, socket, &address);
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

static bool shares_listeners(const struct broker *broker)
{
    return broker->shared_listeners >= 0 && has_only_loopback(broker->plan);
}

static void learn_shared_listeners(struct broker *broker)
{
    inode_list *known = &broker->listeners;
    ino_t inode = 0;
    while (shares_listeners(broker) &&
           pread(broker->shared_listeners, &inode, sizeof inode,
                 (off_t)(known->count * sizeof inode)) == sizeof inode &&
           VECTOR_PUSH(&broker->arena, known, inode))
        continue;
}

long broker_listen(struct broker *broker, const struct caller *caller, int fd)
{
    ino_t inode = caller_socket_inode(caller, fd);
    copies_drop(&broker->copies, inode, false);
    if (inode && shares_listeners(broker))
        return write(broker->shared_listeners, &inode, sizeof inode) < 0 ? -1 : ANSWER_CONTINUE;
    if (inode)
        (void)VECTOR_PUSH(&broker->arena, &broker->listeners, inode);
    return ANSWER_CONTINUE;
}

static int admit_to_loopback(const struct broker *broker, int socket, const struct address *address)
{
    if (is_proxy(broker, address))
        return supply_vouch(broker->supply->channel, socket);
    return is_allowed_port(broker, address) ? 0
                                            : loopback_check(&broker->listeners, &address->storage);
}

long broker_connect(struct broker *broker, const struct caller *caller, int fd, uint64_t from,
                    unsigned length)
{
    if (is_onlooker(broker) && !look_at_connect(broker, caller, fd, from, length))
        return ANSWER_CONTINUE;
    struct address address;
    AUTO_CLOSE int socket = read_arguments(broker, caller, fd, from, length, &address);
    AUTO_CLOSE int file = -1;
    if (socket < 0)
        return -1;
    learn_shared_listeners(broker);
    if (block_address(broker, caller, fd, &address))
        return -1;
    bool named = address.any.sa_family == AF_UNIX && length > NAME_OFFSET;
    if (named && name_of(&address)[0]) {
        file = lookup_file(caller, AT_FDCWD, name_of(&address), true);
        if (file < 0)
            return -1;
        if (!is_reachable_file(broker, file)) {
            errno = refusal_for(file);
            if (errno == EACCES)
                block_socket_file(caller, file);
            return -1;
        }
        address = address_of(path_of_fd(file).text);
    } else if (named && shares_network(broker->plan) && !is_own_name(broker, socket, &address)) {
        /* Abstract names belong to the network namespace, which is the host's here. */
        errno = ECONNREFUSED;
        return -1;
    } else if (address.any.sa_family == AF_UNSPEC &&
               is_kept_to_loopback(broker->plan, socket_option(socket, SO_DOMAIN))) {
        errno = EACCES; /* Disconnecting can take a socket off its device. */
        return -1;
    } else if (is_kept_to_loopback(broker->plan, address.any.sa_family) &&
               admit_to_loopback(broker, socket, &address) < 0) {
        return -1;
    }
    return dial(&broker->copies, caller, take_fd(&socket), take_fd(&file), &address);
}

/* A datagram socket reaches any name with sendmsg, which no filter can see into. A sequenced one
 * keeps the bounds of messages too, and ignores such a name. */
static int harmless_unix_type(int type)
{
    int kind = type & ~TYPE_FLAGS;
    return (kind == SOCK_DGRAM || kind == SOCK_RAW ? SOCK_SEQPACKET | (type & SOCK_NONBLOCK)
                                                   : type) |
           SOCK_CLOEXEC;
}

long broker_socket(struct broker *broker, const struct caller *caller, int family, int type,
                   int protocol)
{
    int own_type = family == AF_UNIX ? harmless_unix_type(type) : type | SOCK_CLOEXEC;
    int made = -1;
    if (is_kept_to_loopback(broker->plan, family))
        made = loopback_socket(family, own_type, protocol);
    else if (broker->copies.needed || own_type != (type | SOCK_CLOEXEC))
        made = socket(family, own_type, protocol);
    else
        return ANSWER_CONTINUE;
    return copies_give(&broker->copies, caller, made, type & SOCK_CLOEXEC);
}

long broker_datagram_pair(const struct caller *caller, int type, uint64_t pair_address)
{
    bool close_on_exec = type & SOCK_CLOEXEC;
    int pair[2];
    if (socketpair(AF_UNIX, harmless_unix_type(type), 0, pair) < 0)
        return -1;
    pair[0] = caller_give_fd(caller, pair[0], close_on_exec);
    pair[1] = caller_give_fd(caller, pair[1], close_on_exec);
    return pair[0] < 0 || pair[1] < 0 ? -1 : caller_write(caller, pair_address, pair, sizeof pair);
}
