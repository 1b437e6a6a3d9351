#include "sandbox/linux/broker/broker.h"

#include "base/thread.h"
#include "sandbox/linux/broker/dispatch.h"
#include "sandbox/linux/identity.h"

#include <errno.h>

#include <linux/capability.h>
#include <poll.h>

#include <sys/ioctl.h>

#include <unistd.h>

/* Needed for a caller that is not dumpable. */
#define TO_READ_CALLERS (UINT64_C(1) << CAP_SYS_PTRACE)

/* Uses no capability over files that the caller has dropped. */
static int imitate(struct broker *broker, const struct caller *caller)
{
    uint64_t capabilities = 0;
    if ((broker->permitted & ~TO_READ_CALLERS) &&
        identity_effective_capabilities(caller->thread, &capabilities) < 0)
        return -1;
    capabilities = (capabilities | TO_READ_CALLERS) & broker->permitted;
    if (capabilities != broker->effective && identity_use(capabilities, broker->permitted) < 0)
        return -1;
    broker->effective = capabilities;
    return 0;
}

/* Receiving gives ENOENT when a caller was killed, and for ever once the last one has gone. */
static bool may_receive_again(int listener)
{
    struct pollfd state = {.fd = listener};
    return errno == EINTR || (errno == ENOENT && poll(&state, 1, 0) == 0);
}

static void *serve(void *argument)
{
    struct broker *broker = argument;
    /* From here on, init's umask and working folder are this thread's to change. */
    bool serving = identity_limit(broker->permitted) == 0;
    while (serving) {
        struct seccomp_notif request = {0};
        if (ioctl(broker->listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0) {
            serving = may_receive_again(broker->listener);
            continue;
        }
        struct caller caller = {broker->listener, request.id, (pid_t)request.pid};
        caller_answer(&caller,
                      imitate(broker, &caller) < 0 ? -1 : dispatch(broker, &caller, &request.data));
    }
    close(broker->listener);
    return NULL;
}

int broker_prepare(struct broker *broker, const struct plan *plan, uint64_t capabilities,
                   struct error *error)
{
    *broker = (struct broker){.plan = plan, .listener = -1};
    broker->permitted = broker->effective =
        capabilities | (plan->level == LEVEL_GATE ? 0 : TO_READ_CALLERS);
    return guards_open(&broker->arena, plan, &broker->guards, error);
}

int broker_start(struct broker *broker, int listener, struct error *error)
{
    broker->listener = listener;
    copies_prepare(&broker->copies);
    /* Runs the broker on the waiting caller's CPU. Before Linux 6.6 calls are just slower. */
    (void)ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    return start_detached_thread(serve, broker) < 0 ? error_errno(error, "can't start the broker")
                                                    : 0;
}
