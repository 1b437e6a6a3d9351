#include "sandbox/linux/teardown.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>

void teardown_open(struct teardown *teardown)
{
    if (socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, teardown->ends) < 0)
        *teardown = (struct teardown){{-1, -1}};
}

void teardown_park(struct teardown *teardown)
{
    AUTO_CLOSE int mounts = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    const int parked[] = {mounts, teardown->ends[0]};
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof parked)] = {0};
    struct msghdr message = {.msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){CMSG_LEN(sizeof parked), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), parked, sizeof parked);
    (void)sendmsg(teardown->ends[1], &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    teardown_close(teardown);
}

void teardown_close(struct teardown *teardown)
{
    /* In this order: closing the sender is what starts the collector. */
    close_fd(&teardown->ends[0]);
    close_fd(&teardown->ends[1]);
}
