#include "base/passing.h"

#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>

ssize_t send_with_fd(int socket, const void *message, size_t size, int fd, int flags)
{
    alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof fd)] = {0};
    struct iovec body = {(void *)message, size};
    struct msghdr packet = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = sizeof rights};
    struct cmsghdr *header = CMSG_FIRSTHDR(&packet);
    *header = (struct cmsghdr){CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &fd, sizeof fd);
    if (fd < 0)
        packet.msg_controllen = 0;
    return sendmsg(socket, &packet, flags | MSG_NOSIGNAL);
}

ssize_t receive_with_fd(int socket, void *message, size_t size, int *fd, int flags)
{
    alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof *fd)];
    struct iovec body = {message, size};
    struct msghdr packet = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = rights, .msg_controllen = sizeof rights};
    ssize_t received = recvmsg(socket, &packet, flags | MSG_CMSG_CLOEXEC);
    const struct cmsghdr *header = received < 0 ? NULL : CMSG_FIRSTHDR(&packet);
    *fd = -1;
    if (header && header->cmsg_type == SCM_RIGHTS)
        memcpy(fd, CMSG_DATA(header), sizeof *fd);
    return received;
}
