#include "base/await.h"

#include "base/clock.h"

#include <errno.h>
#include <poll.h>
#include <sys/select.h>

enum {
    GLANCE_MS = 50
};

static bool is_fatal_signal_pending(void)
{
    sigset_t fatal;
    sigset_t pending;
    await_fatal_signals(&fatal);
    return sigpending(&pending) < 0 || (pending & fatal);
}

/* Here poll does not work on terminals, and no descriptor tells of a signal that is pending. */
enum awaited await_fd(int fd, short events, int timeout_ms)
{
    long long deadline = clock_ms() + timeout_ms;
    while (fd >= 0 && fd < FD_SETSIZE) {
        fd_set input = {0};
        fd_set output = {0};
        FD_SET(fd, events & POLLOUT ? &output : &input);
        struct timeval glance = {.tv_usec = timeout_ms ? GLANCE_MS * 1000 : 0};
        int ready = select(fd + 1, &input, &output, NULL, &glance);
        if (ready > 0)
            return AWAITED_READY;
        if ((ready < 0 && errno != EINTR) || is_fatal_signal_pending())
            break;
        if (timeout_ms >= 0 && clock_ms() >= deadline)
            return AWAITED_TIMEOUT;
    }
    return AWAITED_SIGNAL;
}
