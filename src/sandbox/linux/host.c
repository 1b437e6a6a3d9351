#include "sandbox/linux/host.h"

#include "base/file.h"
#include "sandbox/linux/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int host_probe(struct host *host, struct error *error)
{
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < 0) {
        bool switched_off = errno == EOPNOTSUPP;
        error_errno(error, "this host can't confine commands, as Landlock is unavailable");
        return error_advise(
            error, "%s",
            switched_off
                ? "add landlock to the lsm= list on the kernel's command line"
                : "use Linux 5.19 or later, built with CONFIG_SECURITY_LANDLOCK, and let any "
                  "container around stile pass Landlock's system calls");
    }
    /* Lets tests imitate an older kernel. Every ABI that is accepted gives the same boundary. */
    const char *cap = getenv("STILE_TEST_LANDLOCK_ABI");
    if (cap && strtol(cap, NULL, 10) < abi)
        abi = strtol(cap, NULL, 10);
    if (abi < ABI_REFER)
        return error_set(error,
                         "this host can't confine commands, as its Landlock (ABI %ld) can't "
                         "move files between folders; use Linux 5.19 or later",
                         abi);
    char scope[8];
    if (read_kernel_file(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope) > 0 &&
        scope[0] >= '3')
        return error_set(
            error, "this host can't confine commands, as Yama keeps the broker from reading their "
                   "calls; set the sysctl kernel.yama.ptrace_scope to 2 or less, and reboot");
    *host = (struct host){.landlock_abi = (int)abi, .as_root = geteuid() == 0};
    return 0;
}

int host_refused(struct error *error, const char *step)
{
    if (errno != EPERM && errno != EACCES && errno != ENOSPC && errno != EINVAL &&
        errno != ENOSYS) {
        error_errno(error, "can't start the sandbox: %s", step);
        return error_advise(error,
                            "check the limits on processes, memory and open files (ulimit -a)");
    }
    error_errno(error, "this host can't confine commands, as user namespaces are unusable: %s",
                step);
    if (getenv("STILE_SANDBOX"))
        return error_advise(error, "stile can't start inside stile, so run the command directly");
    return error_advise(
        error,
        "on Ubuntu 24.04 or later set the sysctl kernel.apparmor_restrict_unprivileged_userns=0, "
        "in Docker or Podman let the container use namespaces and mounts (--security-opt "
        "seccomp=unconfined, apparmor=unconfined and systempaths=unconfined), elsewhere "
        "raise the sysctl user.max_user_namespaces");
}
