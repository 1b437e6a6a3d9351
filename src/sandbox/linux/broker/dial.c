#include "sandbox/linux/broker/dial.h"

#include "base/file.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum {
    CHECK_INTERVAL_NS = 20 * 1000 * 1000,
    /* The kernel turns this into EINTR or a restart, as the signal's handler asks. */
    RESTART_AFTER_SIGNAL = 512,
};

struct attempt {
    struct caller caller;
    int socket, pinned;
    struct address address;
};

static long finish(struct attempt *attempt, long answer)
{
    close_fd(&attempt->socket);
    close_fd(&attempt->pinned);
    return answer;
}

static void wake(int signal)
{
    (void)signal;
}

static bool start_waking(timer_t *timer)
{
    struct sigaction action = {.sa_handler = wake};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = DIAL_SIGNAL};
    event._sigev_un._tid = gettid();
    const struct itimerspec schedule = {{0, CHECK_INTERVAL_NS}, {0, CHECK_INTERVAL_NS}};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, DIAL_SIGNAL);
    if (sigaction(DIAL_SIGNAL, &action, NULL) < 0 ||
        timer_create(CLOCK_MONOTONIC, &event, timer) < 0)
        return false;
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    timer_settime(*timer, 0, &schedule, NULL);
    return true;
}

static bool has_timeout(int socket)
{
    struct timeval timeout = {0};
    socklen_t size = sizeof timeout;
    return getsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &timeout, &size) == 0 &&
           (timeout.tv_sec || timeout.tv_usec);
}

/* Only a fatal signal ends the caller's wait, so this looks out for the others. */
static void *connect_and_answer(void *argument)
{
    struct attempt *attempt = argument;
    timer_t timer = NULL;
    /* Each new try would start the socket's own time-out afresh. */
    bool waking = !has_timeout(attempt->socket) && start_waking(&timer);
    int result = 0;
    while ((result = connect(attempt->socket, &attempt->address.any, attempt->address.length)) <
               0 &&
           errno == EINTR) {
        if (!caller_is_waiting(&attempt->caller) || caller_is_signalled(&attempt->caller)) {
            errno = RESTART_AFTER_SIGNAL;
            break;
        }
    }
    caller_answer(&attempt->caller, finish(attempt, result));
    if (waking)
        timer_delete(timer);
    free(attempt);
    return NULL;
}

long dial(const struct caller *caller, int socket, int pinned, const struct address *address)
{
    struct attempt attempt = {*caller, socket, pinned, *address};
    if (fcntl(socket, F_GETFL) & O_NONBLOCK)
        return finish(&attempt, connect(socket, &address->any, address->length));
    struct attempt *copy = malloc(sizeof *copy);
    if (!copy)
        return finish(&attempt, -1);
    *copy = attempt;
    if (start_detached_thread(connect_and_answer, copy) == 0)
        return ANSWER_LATER;
    free(copy);
    return finish(&attempt, -1);
}
