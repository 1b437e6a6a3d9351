#include "sandbox/linux/keeper.h"

#include "base/file.h"
#include "sandbox/linux/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each round orphans the next generation onto us. A set-user-id program can't be killed. */
void kill_descendants(void)
{
    /* Most commands leave nothing, and asking costs far less than looking in /proc. */
    siginfo_t unused;
    if (waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0 && errno == ECHILD)
        return;
    for (bool killed = true; killed;) {
        char children[4096];
        killed = false;
        read_kernel_file(AT_FDCWD, CHILDREN_FILE, children, sizeof children);
        char *end = children;
        for (pid_t child; (child = (pid_t)strtol(end, &end, 10)) > 0 && *end == ' ';)
            if (kill(child, SIGKILL) == 0 && waitpid(child, NULL, __WALL) == child)
                killed = true;
    }
}

pid_t keeper_start(struct launch *launch, struct error *error)
{
    pid_t keeper = getpid();
    pid_t child = prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ? -1 : fork();
    if (child < 0 || (child == 0 && (prctl(PR_SET_CHILD_SUBREAPER, 1) < 0 ||
                                     prctl(PR_SET_PDEATHSIG, SIGCHLD) < 0)))
        return error_errno(error, "can't start a process");
    if (child == 0)
        return keeper;
    (void)setsid();
    (void)prctl(PR_SET_NAME, "keeper"); /* out of reach of `pkill stile` */
    (void)syscall(SYS_close_range, 0, ~0U, 0);
    for (pid_t ended = 0; ended >= 0 && ended != child;)
        ended = waitpid(-1, NULL, __WALL);
    kill_descendants();
    scratch_remove(launch);
    _exit(EXIT_SUCCESS);
}
