#include "sandbox/linux/launch.h"

#include <errno.h>
#include <stddef.h>
#include <string.h>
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

union passed_fd {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int))];
};

void channel_send_folder(int channel, int folder)
{
    struct message message = {.kind = MESSAGE_MADE};
    struct iovec bytes = {&message, offsetof(struct message, error)};
    union passed_fd passed = {.space = {0}};
    passed.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof folder), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(&passed.header), &folder, sizeof folder);
    struct msghdr packet = {.msg_iov = &bytes,
                            .msg_iovlen = 1,
                            .msg_control = &passed,
                            .msg_controllen = sizeof passed};
    (void)sendmsg(channel, &packet, MSG_NOSIGNAL | MSG_DONTWAIT);
}

bool channel_receive(int channel, struct message *message)
{
    struct iovec bytes = {message, sizeof *message};
    union passed_fd passed = {.space = {0}};
    struct msghdr packet = {.msg_iov = &bytes,
                            .msg_iovlen = 1,
                            .msg_control = &passed,
                            .msg_controllen = sizeof passed};
    ssize_t size = 0;
    /* A peer that leaves messages unread causes one ECONNRESET, ahead of its own last ones. */
    do
        size = recvmsg(channel, &packet, MSG_CMSG_CLOEXEC);
    while (size < 0 && (errno == EINTR || errno == ECONNRESET));
    if (size > 0 && message->kind == MESSAGE_MADE) {
        message->value = -1;
        if (CMSG_FIRSTHDR(&packet))
            memcpy(&message->value, CMSG_DATA(&passed.header), sizeof message->value);
    }
    return size > 0;
}
