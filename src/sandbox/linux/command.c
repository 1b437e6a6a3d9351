#include "sandbox/linux/command.h"

#include "sandbox/linux/floor.h"
#include "sandbox/linux/identity.h"
#include "sandbox/linux/kernel.h"
#include "sandbox/linux/traps.h"

#include <errno.h>
#include <sched.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/mman.h>

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    STACK_SIZE = 256 * 1024,
    FOUNDER_STACK_SIZE = 64 * 1024,
};

/* The new process shares memory and descriptors with init until it executes the program. */
struct start {
    const struct launch *launch;
    const struct confinement *confinement;
    struct command *command;
    struct error *error;
    bool failed;
};

static int load_filter(unsigned traps, int *listener, struct error *error)
{
    /* Without WAIT_KILLABLE_RECV, a signal could make a performed call run twice. SPEC_ALLOW keeps
     * the filter from switching on slow mitigations that the bare command would not have. */
    unsigned long flags = SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    if (traps_need_broker(traps))
        flags |= SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    struct sock_fprog filter = filter_for(traps);
    long result = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &filter);
    if (result >= 0) {
        *listener = traps_need_broker(traps) ? (int)result : -1;
        return 0;
    }
    bool taken = errno == EBUSY;
    error_errno(error, "the kernel refuses a seccomp %s",
                traps_need_broker(traps) ? "listener" : "filter");
    error_advise(error, "%s",
                 taken ? "another supervisor holds the only one, so start stile outside it (in "
                         "WSL2, set networkingMode=nat)"
                       : "use Linux 5.19 or later, built with CONFIG_SECCOMP_FILTER");
    return host_lacks(error, LACK_BROKER);
}

static int confine(const struct start *start)
{
    if (identity_limit(start->launch->capabilities) < 0)
        return error_errno(start->error, "can't drop capabilities");
    if (start->confinement->floor >= 0 && floor_enter(start->confinement->floor) < 0) {
        error_errno(start->error, "Landlock refuses its rules");
        return host_lacks(start->error, LACK_LANDLOCK);
    }
    return load_filter(start->confinement->traps, &start->command->listener, start->error);
}

static int become_command(void *argument)
{
    struct start *start = argument;
    const struct launch *launch = start->launch;
    /* In stile's group, kill(0, ...) would reach the shell outside. */
    if (setpgid(0, start->command->group) < 0) {
        start->failed = error_errno(start->error, "can't make a process group");
        return EXIT_FAILURE;
    }
    if (start->confinement && confine(start) < 0) {
        start->failed = true;
        return EXIT_FAILURE;
    }
    if (launch->policy->start && chdir(launch->policy->start) < 0) {
        start->failed = error_errno(start->error, "can't start in %s", launch->policy->start);
        return EXIT_FAILURE;
    }
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL); /* in case init and its keeper are killed together */
    if (launch->terminal.handed_over)
        (void)tcsetpgrp(launch->terminal.fd, getpgrp());
    (void)setrlimit(RLIMIT_NOFILE, &launch->file_limit);
    sigaction(SIGCHLD, &launch->child_action, NULL);
    sigprocmask(SIG_SETMASK, &launch->signal_mask, NULL);
    execvp(launch->argv[0], launch->argv);
    start->command->exec_errno = errno;
    return EXIT_FAILURE;
}

static int do_nothing(void *unused)
{
    (void)unused;
    return 0;
}

void command_prepare(const struct launch *launch, struct command *command)
{
    static alignas(16) char stack[FOUNDER_STACK_SIZE];
    *command = (struct command){.listener = -1};
    if (launch->terminal.leads_group)
        return;
    /* The group lasts until its founder is reaped, and by then the command has joined. */
    pid_t founder =
        clone(do_nothing, stack + sizeof stack, CLONE_VM | CLONE_FILES | CLONE_FS | SIGCHLD, NULL);
    command->group = founder > 0 && setpgid(founder, founder) == 0 ? founder : 0;
}

int command_start(const struct launch *launch, const struct confinement *confinement,
                  struct command *command, struct error *error)
{

    struct start start = {launch, confinement, command, error, false};
    /* To run a script with no #! line, execvp copies the arguments onto the stack. */
    size_t size = STACK_SIZE;
    for (char *const *word = launch->argv; *word; word++)
        size += 2 * sizeof *word;
    char *stack =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return error_no_memory(error);
    environ = (char **)launch->environment; /* execvp searches the command's own PATH */
    command->pid =
        clone(become_command, stack + size, CLONE_VM | CLONE_VFORK | CLONE_FILES | SIGCHLD, &start);
    if (command->pid < 0)
        return error_errno(error, "can't start a process");
    return start.failed ? -1 : 0;
}
