#include "sandbox/linux/broker/dial.h"

#include "base/file.h"
#include "sandbox/linux/broker/defer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/time.h>

struct attempt {
    struct copies *copies;
    int socket, pinned;
    struct address address;
};

static int option_of(int socket, int name, void *value, socklen_t size)
{
    return getsockopt(socket, SOL_SOCKET, name, value, &size);
}

static long try_to_connect(const struct caller *caller, void *context)
{
    (void)caller;
    const struct attempt *attempt = context;
    int result = connect(attempt->socket, &attempt->address.any, attempt->address.length);
    int cause = errno;
    int type = 0;
    struct stat status;
    /* A datagram socket may be connected again, and has no peer that waits for it to close. */
    if ((result == 0 || cause == EINPROGRESS) &&
        option_of(attempt->socket, SO_TYPE, &type, sizeof type) == 0 && type != SOCK_DGRAM &&
        fstat(attempt->socket, &status) == 0)
        copies_drop(attempt->copies, status.st_ino);
    errno = cause;
    return result;
}

static void finish(void *context)
{
    struct attempt *attempt = context;
    close_fd(&attempt->socket);
    close_fd(&attempt->pinned);
}

long dial(struct copies *copies, const struct caller *caller, int socket, int pinned,
          const struct address *address)
{
    struct attempt attempt = {copies, socket, pinned, *address};
    if (fcntl(socket, F_GETFL) & O_NONBLOCK) {
        long answer = try_to_connect(caller, &attempt);
        finish(&attempt);
        return answer;
    }
    /* Each new try would start the socket's own time-out afresh. */
    struct timeval timeout = {0};
    bool once =
        option_of(socket, SO_SNDTIMEO, &timeout, sizeof timeout) == 0 && timerisset(&timeout);
    return defer(caller,
                 &(struct deferred){try_to_connect, finish, &attempt, sizeof attempt, once});
}
