#include "sandbox/linux/witness.h"

#include "sandbox/linux/identity.h"
#include "sandbox/linux/launch.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_END SIGRTMAX

static void report_keys(int channel)
{
    sigset_t keys;
    sigemptyset(&keys);
    sigaddset(&keys, SIGINT);
    sigaddset(&keys, SIGQUIT);
    sigaddset(&keys, SIGWINCH);
    sigaddset(&keys, WITNESS_END);
    for (;;) {
        siginfo_t info;
        int signal = sigwaitinfo(&keys, &info);
        if (signal == WITNESS_END)
            return;
        if (signal > 0 && info.si_code == SI_KERNEL)
            channel_send(channel, MESSAGE_KEY, signal, false);
    }
}

pid_t witness_start(pid_t group, int channel)
{
    pid_t witness = (pid_t)syscall(SYS_clone, SIGCHLD, NULL, NULL, NULL, NULL);
    if (witness > 0)
        (void)setpgid(witness, group);
    if (witness != 0)
        return witness;
    if (dup2(channel, 0) == 0 && syscall(SYS_close_range, 1, ~0U, 0) == 0 && identity_limit(0) == 0)
        report_keys(0);
    _exit(EXIT_SUCCESS);
}

void witness_finish(pid_t witness)
{
    /* Lower signals are taken first, so the key that ended the command is still reported. */
    if (kill(witness, WITNESS_END) == 0 && kill(witness, SIGCONT) == 0)
        (void)waitpid(witness, NULL, WUNTRACED);
}
