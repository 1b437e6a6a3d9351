#include "sandbox/linux/broker/broker.h"

#include "base/thread.h"
#include "sandbox/linux/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Needed for a caller that is not dumpable. */
#define TO_READ_CALLERS (UINT64_C(1) << CAP_SYS_PTRACE)

static struct path_argument at(uint64_t folder, uint64_t address)
{
    return (struct path_argument){(int)folder, address};
}

static struct open_how open_flags(uint64_t flags, uint64_t mode)
{
    return (struct open_how){.flags = (unsigned)flags, .mode = (mode_t)mode};
}

/* The calls that newer architectures do without. */
static long perform_legacy(struct broker *broker, const struct caller *caller,
                           const struct seccomp_data *call)
{
#ifdef SYS_mkdir
    const __u64 *args = call->args;
    const uint64_t cwd = (uint64_t)AT_FDCWD;
    switch (call->nr) {
    case SYS_mkdir:
        return broker_mkdir(broker, caller, at(cwd, args[0]), (mode_t)args[1]);
    case SYS_mknod:
        return broker_mknod(broker, caller, at(cwd, args[0]), (mode_t)args[1], (unsigned)args[2]);
    case SYS_symlink:
        return broker_symlink(broker, caller, args[0], at(cwd, args[1]));
    case SYS_link:
        return broker_link(broker, caller, at(cwd, args[0]), at(cwd, args[1]), 0);
    case SYS_rename:
        return broker_rename(broker, caller, at(cwd, args[0]), at(cwd, args[1]), 0);
    case SYS_creat:
        return broker_open(broker, caller, at(cwd, args[0]),
                           open_flags(O_CREAT | O_WRONLY | O_TRUNC, args[1]));
    case SYS_open:
        return broker_open(broker, caller, at(cwd, args[0]), open_flags(args[1], args[2]));
    default:
        break;
    }
#else
    (void)broker, (void)caller, (void)call;
#endif
    errno = ENOSYS;
    return -1;
}

static long perform(struct broker *broker, const struct caller *caller,
                    const struct seccomp_data *call)
{
    const __u64 *args = call->args;
    switch (call->nr) {
    case SYS_mkdirat:
        return broker_mkdir(broker, caller, at(args[0], args[1]), (mode_t)args[2]);
    case SYS_mknodat:
        return broker_mknod(broker, caller, at(args[0], args[1]), (mode_t)args[2],
                            (unsigned)args[3]);
    case SYS_symlinkat:
        return broker_symlink(broker, caller, args[0], at(args[1], args[2]));
    case SYS_linkat:
        return broker_link(broker, caller, at(args[0], args[1]), at(args[2], args[3]),
                           (unsigned)args[4]);
    case SYS_renameat:
        return broker_rename(broker, caller, at(args[0], args[1]), at(args[2], args[3]), 0);
    case SYS_renameat2:
        return broker_rename(broker, caller, at(args[0], args[1]), at(args[2], args[3]),
                             (unsigned)args[4]);
    case SYS_openat:
        return broker_open(broker, caller, at(args[0], args[1]), open_flags(args[2], args[3]));
    case SYS_openat2:
        return broker_openat2(broker, caller, at(args[0], args[1]), args[2], args[3]);
    case SYS_bind:
        return broker_bind(broker, caller, (int)args[0], args[1], (unsigned)args[2]);
    case SYS_connect:
        return broker_connect(broker, caller, (int)args[0], args[1], (unsigned)args[2]);
    case SYS_socket:
        return broker_datagram_socket(caller, (int)args[1], NULL);
    case SYS_socketpair:
        return broker_datagram_socket(caller, (int)args[1], &(uint64_t){args[3]});
    default:
        return perform_legacy(broker, caller, call);
    }
}

/* Takes on the caller's umask, and no capability over files that the caller has dropped. */
static int imitate(struct broker *broker, const struct caller *caller)
{
    mode_t mask = 0;
    uint64_t capabilities = 0;
    if (caller_privileges(caller, &mask, &capabilities) < 0)
        return -1;
    umask(mask);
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
    /* The umask and the working folder become this thread's own. */
    bool serving = unshare(CLONE_FS) == 0 && identity_limit(broker->permitted) == 0;
    while (serving) {
        struct seccomp_notif request = {0};
        if (ioctl(broker->listener, SECCOMP_IOCTL_NOTIF_RECV, &request) < 0) {
            serving = may_receive_again(broker->listener);
            continue;
        }
        struct caller caller = {broker->listener, request.id, (pid_t)request.pid};
        caller_answer(&caller,
                      imitate(broker, &caller) < 0 ? -1 : perform(broker, &caller, &request.data));
    }
    close(broker->listener);
    return NULL;
}

int broker_prepare(struct broker *broker, const struct plan *plan, uint64_t capabilities,
                   struct error *error)
{
    *broker = (struct broker){.plan = plan, .listener = -1};
    broker->permitted = broker->effective = capabilities | TO_READ_CALLERS;
    return guards_open(&broker->arena, plan, &broker->guards, error);
}

int broker_start(struct broker *broker, int listener, struct error *error)
{
    broker->listener = listener;
    /* Runs the broker on the waiting caller's CPU. Before Linux 6.6 calls are just slower. */
    (void)ioctl(listener, SECCOMP_IOCTL_NOTIF_SET_FLAGS, SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP);
    return start_detached_thread(serve, broker) < 0 ? error_errno(error, "can't start the broker")
                                                    : 0;
}
