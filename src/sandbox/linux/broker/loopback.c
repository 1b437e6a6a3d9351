#include "sandbox/linux/broker/loopback.h"

#include "base/file.h"

#include <errno.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdalign.h>
#include <string.h>

/* Docker redirects this address to its own resolver, whoever listens there. */
#define DOCKER_RESOLVER 0x7f00000bU

int loopback_socket(int family, int type, int protocol)
{
    int kind = type & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    errno = EPROTONOSUPPORT;
    if ((kind != SOCK_STREAM && kind != SOCK_DGRAM) ||
        (protocol && protocol != (kind == SOCK_STREAM ? IPPROTO_TCP : IPPROTO_UDP)))
        return -1;
    AUTO_CLOSE int made = socket(family, type, protocol);
    /* Only a capability could undo either of these. shutdown takes effect though it fails. */
    if (made < 0 || setsockopt(made, SOL_SOCKET, SO_BINDTODEVICE, "lo", sizeof "lo") < 0 ||
        (kind == SOCK_DGRAM && shutdown(made, SHUT_WR) < 0 && errno != ENOTCONN))
        return -1;
    return take_fd(&made);
}

bool loopback_is_local(const struct sockaddr_storage *address)
{
    const struct in6_addr *wide = &((const struct sockaddr_in6 *)address)->sin6_addr;
    if (address->ss_family == AF_INET6 && !IN6_IS_ADDR_V4MAPPED(wide))
        return IN6_IS_ADDR_LOOPBACK(wide) || IN6_IS_ADDR_UNSPECIFIED(wide);
    uint32_t narrow = ntohl(address->ss_family == AF_INET6
                                ? wide->s6_addr32[3]
                                : ((const struct sockaddr_in *)address)->sin_addr.s_addr);
    return narrow == INADDR_ANY ||
           (narrow >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET && narrow != DOCKER_RESOLVER);
}

struct census {
    const inode_list *own;
    in_port_t port;
    struct listeners found;
};

static void count(struct census *census, const struct inet_diag_msg *listener)
{
    if (listener->id.idiag_sport != census->port)
        return;
    bool own = false;
    VECTOR_EACH (inode, census->own)
        own |= (uint32_t)*inode == listener->idiag_inode;
    census->found.all++;
    census->found.own += own;
}

/* The command can send to this socket too, but not as the kernel. */
static ssize_t receive_from_kernel(int kernel, void *buffer, size_t size)
{
    struct sockaddr_nl sender = {0};
    socklen_t sender_size = sizeof sender;
    ssize_t received = recvfrom(kernel, buffer, size, 0, (struct sockaddr *)&sender, &sender_size);
    return sender.nl_pid == 0 ? received : -1;
}

bool unix_socket_exists(ino_t inode)
{
    const struct {
        struct nlmsghdr header;
        struct unix_diag_req query;
    } request = {
        {.nlmsg_len = sizeof request,
         .nlmsg_type = SOCK_DIAG_BY_FAMILY,
         .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = AF_UNIX,
         .udiag_ino = (uint32_t)inode,
         .udiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}},
    };
    struct nlmsghdr reply;
    AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    return send(kernel, &request, sizeof request, 0) > 0 &&
           receive_from_kernel(kernel, &reply, sizeof reply) > 0 &&
           reply.nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

static bool take_census(int kernel, unsigned char family, struct census *census)
{
    const struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 query;
    } request = {
        {.nlmsg_len = sizeof request,
         .nlmsg_type = SOCK_DIAG_BY_FAMILY,
         .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
        {.sdiag_family = family, .sdiag_protocol = IPPROTO_TCP, .idiag_states = 1 << TCP_LISTEN},
    };
    if (send(kernel, &request, sizeof request, 0) < 0)
        return false;
    alignas(struct nlmsghdr) char buffer[32768];
    for (;;) {
        ssize_t size = receive_from_kernel(kernel, buffer, sizeof buffer);
        if (size <= 0)
            return false;
        for (size_t at = 0; at < (size_t)size;) {
            const struct nlmsghdr *reply = (const void *)(buffer + at);
            int status = 0;
            if (reply->nlmsg_type != SOCK_DIAG_BY_FAMILY) {
                memcpy(&status, NLMSG_DATA(reply), sizeof status);
                return reply->nlmsg_type == NLMSG_DONE && status == 0;
            }
            count(census, NLMSG_DATA(reply));
            at += NLMSG_ALIGN(reply->nlmsg_len);
        }
    }
}

bool loopback_count(const inode_list *own, in_port_t port, struct listeners *found)
{
    struct census census = {.own = own, .port = port};
    AUTO_CLOSE int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    bool counted = take_census(kernel, AF_INET, &census) && take_census(kernel, AF_INET6, &census);
    *found = census.found;
    return counted;
}

int loopback_check(const inode_list *own, const struct sockaddr_storage *address)
{
    errno = ENETUNREACH;
    if (!loopback_is_local(address))
        return -1;
    /* The port has the same place in both families. */
    struct listeners found;
    bool counted = loopback_count(own, ((const struct sockaddr_in *)address)->sin_port, &found);
    errno = counted ? ECONNREFUSED : EACCES;
    return counted && found.all > 0 && found.all == found.own ? 0 : -1;
}
