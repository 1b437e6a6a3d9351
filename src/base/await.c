#include "base/await.h"

#include "base/file.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum awaited await_fd(int fd, short events, int timeout_ms)
{
    static const int harmless[] = {SIGCHLD, SIGCONT, SIGWINCH, SIGURG, SIGTTIN, SIGTTOU};
    sigset_t fatal;
    sigfillset(&fatal);
    ARRAY_EACH (number, harmless)
        sigdelset(&fatal, *number);
    AUTO_CLOSE int signals = signalfd(-1, &fatal, SFD_CLOEXEC);
    struct pollfd waiting[] = {{.fd = fd, .events = events}, {.fd = signals, .events = POLLIN}};
    int ready = signals < 0 ? -1 : (int)TEMP_FAILURE_RETRY(poll(waiting, 2, timeout_ms));
    if (ready == 0)
        return AWAITED_TIMEOUT;
    return waiting[0].revents ? AWAITED_READY : AWAITED_SIGNAL;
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
