#include "sandbox/linux/broker/reach.h"

#include "sandbox/linux/broker/access.h"
#include "sandbox/linux/broker/blocks.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>

enum {
    DNS_PORT = 53
};

void block_socket_file(const struct caller *caller, int file)
{
    int cause = errno;
    char path[PATH_MAX];
    struct stat status;
    if (caller->names_blocks && fstat(file, &status) == 0 && S_ISSOCK(status.st_mode) &&
        path_of(file, path))
        block_note(caller, OPERATION_SOCKET, path);
    errno = cause;
}

static void spell(const struct address *address, unsigned port, char *text, size_t size)
{
    const struct in6_addr *wide = &((const struct sockaddr_in6 *)&address->storage)->sin6_addr;
    const void *narrow = &((const struct sockaddr_in *)&address->storage)->sin_addr;
    bool is_wide = address->any.sa_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(wide);
    char host[INET6_ADDRSTRLEN];
    if (address->any.sa_family == AF_INET6)
        narrow = &wide->s6_addr32[3];
    inet_ntop(is_wide ? AF_INET6 : AF_INET, is_wide ? wide : narrow, host, sizeof host);
    (void)snprintf(text, size, is_wide ? "[%s]:%u" : "%s:%u", host, port);
}

/* With walls only stile, outside, can tell whether the host has a service there. */
static bool may_be_hosts(const struct broker *broker, in_port_t port)
{
    struct listeners found;
    if (!loopback_count(&broker->listeners, port, &found))
        return false;
    return broker->plan->level == LEVEL_GATE ? found.all > found.own : found.all == 0;
}

void block_address(const struct broker *broker, const struct caller *caller,
                   const struct address *address)
{
    int cause = errno;
    char target[INET6_ADDRSTRLEN + sizeof "[]:65535"];
    in_port_t port = ((const struct sockaddr_in *)&address->storage)->sin_port;
    if (!caller->names_blocks || broker->plan->resolved->network || !port ||
        (address->any.sa_family != AF_INET && address->any.sa_family != AF_INET6))
        return;
    bool is_local = loopback_is_local(&address->storage);
    if (!is_local || may_be_hosts(broker, port) || ntohs(port) == DNS_PORT) {
        spell(address, ntohs(port), target, sizeof target);
        block_note(caller, OPERATION_CONNECT, target);
        caller->block->local_port = is_local && ntohs(port) != DNS_PORT ? ntohs(port) : 0;
    }
    errno = cause;
}
