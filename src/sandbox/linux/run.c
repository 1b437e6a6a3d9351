/* sandbox_run on Linux: resolve, plan, start init, and follow it. */
#include "base/file.h"
#include "sandbox/evict.h"
#include "sandbox/ledger.h"
#include "sandbox/linux/identity.h"
#include "sandbox/linux/init.h"
#include "sandbox/linux/job.h"
#include "sandbox/sandbox.h"

#include <sched.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NAMESPACES = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC
};

static int prepare(struct arena *arena, const struct policy *policy, struct resolved *resolved,
                   struct plan *plan, struct error *error)
{
    struct host host;
    if (resolve_policy(arena, policy, resolved, error) < 0 || host_probe(&host, error) < 0 ||
        plan_make(arena, resolved, &host, plan, error) < 0)
        return -1;
    VECTOR_EACH (root, &resolved->ledger_roots)
        ledger_enter(policy->places.state, *root);
    return 0;
}

static void take_over_process(struct launch *launch)
{
    const struct sigaction standard = {.sa_handler = SIG_DFL};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &launch->signal_mask);
    sigaction(SIGCHLD, &standard,
              &launch->child_action); /* If ignored, it would lose the status. */
    getrlimit(RLIMIT_NOFILE, &launch->file_limit);
}

/* Returns init's pid, and sets `*channel`. */
static pid_t start_init(struct launch *launch, int *channel, struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "can't make a socket pair");
    *channel = ends[0];
    AUTO_CLOSE int inner = ends[1];
    AUTO_CLOSE int pidfd = -1;
    unsigned long flags = SIGCHLD | (launch->plan ? NAMESPACES | CLONE_PIDFD : 0);
    pid_t init = (pid_t)syscall(SYS_clone, flags, NULL, &pidfd, NULL, NULL);
    if (init == 0) {
        close_fd(channel);
        init_run(launch, inner);
    }
    if (init < 0) {
        error_errno(error, launch->plan ? "making the namespaces" : "can't start a process");
        return launch->plan ? host_advise_on_namespaces(error) : -1;
    }
    if (!launch->plan)
        return init;
    if (identity_map(pidfd, error) < 0) {
        kill(init, SIGKILL);
        waitpid(init, NULL, 0);
        return host_advise_on_namespaces(error);
    }
    channel_send(*channel, MESSAGE_MAPPED, 0, false);
    return init;
}

static int run(struct launch *launch, struct outcome *outcome, struct error *error)
{
    AUTO_CLOSE int channel = -1;
    struct message last;
    pid_t init = start_init(launch, &channel, error);
    if (init < 0)
        return -1;
    descriptors_close(&launch->inherited);
    if (job_follow(&launch->terminal, init, channel, &last, error) < 0)
        return -1;
    if (last.kind == MESSAGE_FAILED) {
        *error = last.error;
        return -1;
    }
    if (last.kind == MESSAGE_NOT_RUN) {
        outcome->exec_errno = last.value;
    } else {
        outcome->wait_status = last.value;
        outcome->timed_out = last.flag;
    }
    return 0;
}

int sandbox_run(struct arena *arena, const struct policy *policy, char *const argv[],
                struct outcome *outcome, struct error *error)
{
    struct resolved resolved;
    struct plan plan = {0};
    struct launch launch = {.arena = arena, .policy = policy, .argv = argv};
    *outcome = (struct outcome){0};
    if (!policy->unconfined) {
        if (prepare(arena, policy, &resolved, &plan, error) < 0)
            return -1;
        launch.plan = &plan;
        launch.capabilities = identity_kept_capabilities();
    }
    if (descriptors_survey(arena, &launch.inherited, error) < 0)
        return -1;
    launch.terminal = job_find_terminal(&launch.inherited);
    take_over_process(&launch);
    int result = run(&launch, outcome, error);
    close_fd(&launch.terminal.fd);
    VECTOR_EACH (guard, &plan.guards)
        if (!guard->cover.node->type)
            evict(arena, policy->places.state, guard->cover.node->path, guard->cover.inert_as_file,
                  &outcome->notices);
    return result;
}
