/* sandbox_run on Linux: start init, resolve the policy while that gets ready, and follow it. */
#include "base/file.h"
#include "base/thread.h"
#include "sandbox/evict.h"
#include "sandbox/linux/handover.h"
#include "sandbox/linux/identity.h"
#include "sandbox/linux/init.h"
#include "sandbox/linux/job.h"
#include "sandbox/linux/plan.h"
#include "sandbox/sandbox.h"
#include "state/ledger.h"

#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NAMESPACES = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID
};

/* Init, and stile's ways to reach it. */
struct init {
    pid_t pid;
    int pidfd, channel, handover;
};

static void init_close(struct init *init)
{
    close_fd(&init->pidfd);
    close_fd(&init->channel);
    close_fd(&init->handover);
}

static void block_signals(sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, before);
}

static int start_init(struct launch *launch, struct init *init, struct error *error)
{
    bool confined = !launch->policy->unconfined;
    int channel[2] = {-1, -1};
    int handover[2] = {-1, -1};
    bool connected = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, channel) == 0 &&
                     pipe2(handover, O_CLOEXEC) == 0;
    *init = (struct init){.pidfd = -1, .channel = channel[0], .handover = handover[1]};
    AUTO_CLOSE int its_channel = channel[1];
    AUTO_CLOSE int its_handover = handover[0];
    if (!connected)
        return error_errno(error, "can't make a socket pair and a pipe");
    unsigned long flags = SIGCHLD | (confined ? NAMESPACES | CLONE_PIDFD : 0);
    init->pid = (pid_t)syscall(SYS_clone, flags, NULL, &init->pidfd, NULL, NULL);
    if (init->pid == 0) {
        init_close(init);
        init_run(launch, its_channel, its_handover);
    }
    if (init->pid > 0)
        return 0;
    return confined ? host_refused(error, "making the namespaces")
                    : error_errno(error, "can't start a process");
}

static int hand_over_policy(const struct launch *launch, struct init *init,
                            struct resolved *resolved, struct error *error)
{
    move_process_beside(init->pid);
    /* A large pattern can take long to expand, so Ctrl-C has to work until then. */
    sigprocmask(SIG_SETMASK, &launch->signal_mask, NULL);
    int result = resolve_policy(launch->arena, launch->policy, resolved, error);
    block_signals(NULL);
    if (result < 0)
        return -1;
    /* If init has given up already, its own message has the cause. */
    if (identity_map(init->pidfd) < 0)
        return poll(&(struct pollfd){init->channel, POLLIN, 0}, 1, 0) > 0
                   ? 0
                   : host_refused(error, "mapping user ids");
    VECTOR_EACH (root, &resolved->ledger_roots)
        ledger_enter(launch->policy->places.state, *root);
    handover_send(take_fd(&init->handover), resolved);
    return 0;
}

static int read_outcome(const struct message *last, struct outcome *outcome, struct error *error)
{
    if (last->kind == MESSAGE_FAILED) {
        *error = last->error;
        return -1;
    }
    if (last->kind == MESSAGE_NOT_RUN) {
        outcome->exec_errno = last->value;
    } else {
        outcome->wait_status = last->value;
        outcome->timed_out = last->flag;
    }
    return 0;
}

static int run(struct launch *launch, struct outcome *outcome, struct error *error)
{
    __attribute__((cleanup(init_close))) struct init init;
    struct resolved resolved;
    struct plan plan = {0};
    if (start_init(launch, &init, error) < 0)
        return -1;
    /* Init makes the same plan. This one tells what to clear away afterwards. */
    if (!launch->policy->unconfined &&
        (hand_over_policy(launch, &init, &resolved, error) < 0 ||
         plan_make(launch->arena, &resolved, &launch->host, &plan, error) < 0)) {
        kill(init.pid, SIGKILL);
        waitpid(init.pid, NULL, 0);
        return -1;
    }
    descriptors_close(&launch->inherited);
    struct message last;
    int result = job_follow(&launch->terminal, init.pid, init.channel, &last, error);
    VECTOR_EACH (guard, &plan.guards)
        if (!guard->cover.node->type)
            evict(launch->arena, launch->policy->places.state, guard->cover.node->path,
                  guard->cover.inert_as_file, &outcome->notices);
    return result < 0 ? -1 : read_outcome(&last, outcome, error);
}

int sandbox_run(struct arena *arena, const struct policy *policy, char *const argv[],
                struct outcome *outcome, struct error *error)
{
    struct launch launch = {.arena = arena, .policy = policy, .argv = argv};
    *outcome = (struct outcome){0};
    if ((!policy->unconfined && host_probe(&launch.host, error) < 0) ||
        descriptors_survey(arena, &launch.inherited, error) < 0)
        return -1;
    launch.capabilities = identity_kept_capabilities();
    launch.terminal = job_find_terminal(&launch.inherited);
    block_signals(&launch.signal_mask);
    /* If SIGCHLD is ignored, exit statuses are lost. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launch.child_action);
    getrlimit(RLIMIT_NOFILE, &launch.file_limit);
    teardown_open(&launch.teardown);
    int result = run(&launch, outcome, error);
    teardown_close(&launch.teardown);
    close_fd(&launch.terminal.fd);
    return result;
}
