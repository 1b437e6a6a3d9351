#include "base/await.h"

#include "base/arena.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

void await_fatal_signals(sigset_t *fatal)
{
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGWINCH, SIGURG, SIGTTIN, SIGTTOU};
    sigfillset(fatal);
    ARRAY_EACH (number, harmless)
        sigdelset(fatal, *number);
}

bool await_write(int fd, const char *text, size_t length)
{
    while (length > 0) {
        if (await_fd(fd, POLLOUT, -1) != AWAITED_READY) {
            errno = EINTR;
            return false;
        }
        ssize_t written = write(fd, text, length);
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return false;
        if (written > 0) {
            text += written;
            length -= (size_t)written;
        }
    }
    return true;
}
