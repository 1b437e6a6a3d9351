#include "sandbox/linux/launch.h"

#include <errno.h>
#include <stddef.h>
#include <sys/socket.h>

void channel_send(int channel, enum message_kind kind, int value, bool flag)
{
    struct message message = {.kind = kind, .value = value, .flag = flag};
    /* Neither side may be held up by one that is stopped. The last word is worth waiting for. */
    int wait = kind >= MESSAGE_ENDED ? 0 : MSG_DONTWAIT;
    (void)send(channel, &message, offsetof(struct message, error), MSG_NOSIGNAL | wait);
}

void channel_send_error(int channel, const struct error *error)
{
    struct message message = {.kind = MESSAGE_FAILED, .error = *error};
    (void)send(channel, &message, sizeof message, MSG_NOSIGNAL);
}

bool channel_receive(int channel, struct message *message)
{
    ssize_t size = 0;
    /* A peer that leaves messages unread causes one ECONNRESET, ahead of its own last ones. */
    do
        size = recv(channel, message, sizeof *message, 0);
    while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    return size > 0;
}
