#include "proxy/vouchers.h"

#include "proxy/supply.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    PATIENCE_S = 5 /* for a socket that is not connecting */
};

struct voucher {
    TAILQ_ENTRY(voucher) link;
    int socket;
    time_t since;
};

static void drop(struct vouchers *vouchers, struct voucher *voucher)
{
    TAILQ_REMOVE(&vouchers->waiting, voucher, link);
    vouchers->count--;
    close(voucher->socket);
    free(voucher);
}

static bool is_stale(const struct voucher *voucher)
{
    struct tcp_info info;
    socklen_t size = sizeof info;
    return time(NULL) - voucher->since > PATIENCE_S &&
           (getsockopt(voucher->socket, IPPROTO_TCP, TCP_INFO, &info, &size) < 0 ||
            info.tcpi_state != TCP_SYN_SENT);
}

// NOLINTBEGIN(clang-analyzer-unix.Malloc): it does not see TAILQ_REMOVE change the head
static void collect(struct vouchers *vouchers)
{
    for (int socket; (socket = supply_take_voucher(vouchers->channel)) >= 0;) {
        struct voucher *voucher = malloc(sizeof *voucher);
        if (!voucher) {
            close(socket);
            continue;
        }
        *voucher = (struct voucher){.socket = socket, .since = time(NULL)};
        TAILQ_INSERT_TAIL(&vouchers->waiting, voucher, link);
        if (++vouchers->count > vouchers->limit)
            drop(vouchers, TAILQ_FIRST(&vouchers->waiting));
    }
    if (errno != EAGAIN)
        event_del(vouchers->event);
}

static void on_readable(int channel, short events, void *argument)
{
    (void)channel;
    (void)events;
    struct vouchers *vouchers = argument;
    struct voucher *next = TAILQ_FIRST(&vouchers->waiting);
    for (struct voucher *oldest; (oldest = next) && is_stale(oldest); drop(vouchers, oldest))
        next = TAILQ_NEXT(oldest, link);
    collect(vouchers);
}

bool vouchers_open(struct vouchers *vouchers, struct event_base *base, int channel, size_t limit)
{
    vouchers->channel = channel;
    vouchers->limit = limit;
    TAILQ_INIT(&vouchers->waiting);
    vouchers->event = event_new(base, channel, EV_READ | EV_PERSIST, on_readable, vouchers);
    return vouchers->event &&
           event_add(vouchers->event, &(struct timeval){.tv_sec = PATIENCE_S}) == 0;
}

void vouchers_close(struct vouchers *vouchers)
{
    struct voucher *next = TAILQ_FIRST(&vouchers->waiting);
    for (struct voucher *voucher; (voucher = next); drop(vouchers, voucher))
        next = TAILQ_NEXT(voucher, link);
    if (vouchers->event)
        event_free(vouchers->event);
}

/* Whether `far` is connected to where `near` is bound. */
static bool leads_to(int far, int near)
{
    union socket_address peer = {0};
    union socket_address own = {0};
    if (getpeername(far, &peer.any, &(socklen_t){sizeof peer}) < 0 ||
        getsockname(near, &own.any, &(socklen_t){sizeof own}) < 0 ||
        peer.narrow.sin_port != own.narrow.sin_port)
        return false;
    struct endpoint ends[] = {endpoint_of_socket_address(&peer), endpoint_of_socket_address(&own)};
    return endpoint_equals(&ends[0], &ends[1]);
}

bool vouchers_redeem(struct vouchers *vouchers, int accepted)
{
    collect(vouchers);
    struct voucher *voucher = NULL;
    TAILQ_FOREACH(voucher, &vouchers->waiting, link)
    {
        if (leads_to(voucher->socket, accepted) && leads_to(accepted, voucher->socket)) {
            drop(vouchers, voucher);
            return true;
        }
    }
    return false;
}
// NOLINTEND(clang-analyzer-unix.Malloc)
