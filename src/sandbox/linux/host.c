#include "sandbox/linux/host.h"

#include "base/file.h"
#include "sandbox/linux/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int host_lacks(struct error *error, enum lack lack)
{
    error->code = lack;
    return -1;
}

int host_probe(struct host *host, struct error *error)
{
    *host = (struct host){.as_root = geteuid() == 0};
    long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (abi < 0) {
        bool switched_off = errno == EOPNOTSUPP;
        error_errno(error, "Landlock is unavailable");
        error_advise(
            error, "%s",
            switched_off
                ? "add landlock to the lsm= list on the kernel's command line"
                : "use Linux 5.19 or later, built with CONFIG_SECURITY_LANDLOCK, and let any "
                  "container around stile pass Landlock's system calls");
        return host_lacks(error, LACK_LANDLOCK);
    }
    /* Lets tests imitate an older kernel. */
    const char *cap = getenv("STILE_TEST_LANDLOCK_ABI");
    if (cap && strtol(cap, NULL, 10) < abi)
        abi = strtol(cap, NULL, 10);
    if (abi < ABI_REFER) {
        error_set(error,
                  "Landlock (ABI %ld) can't move files between folders; use Linux 5.19 or later",
                  abi);
        return host_lacks(error, LACK_LANDLOCK);
    }
    host->landlock_abi = (int)abi;
    return 0;
}

int host_check_tracing(const struct host *host, struct error *error)
{
    /* Scope 2 asks for a capability, which the broker has in a user namespace of its own. */
    char highest = host->level == LEVEL_FULL ? '2' : '1';
    char scope[8];
    if (read_kernel_file(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope) <=
            0 ||
        scope[0] <= highest)
        return 0;
    error_set(error, "Yama keeps the broker from reading a command's calls; set the sysctl "
                     "kernel.yama.ptrace_scope to 1");
    return host_lacks(error, LACK_BROKER);
}

int host_refused(struct error *error, const char *step)
{
    if (errno != EPERM && errno != EACCES && errno != ENOSPC && errno != EINVAL &&
        errno != ENOSYS) {
        error_errno(error, "can't start the sandbox: %s", step);
        return error_advise(error,
                            "check the limits on processes, memory and open files (ulimit -a)");
    }
    error_errno(error, "user namespaces are unusable: %s", step);
    error_advise(
        error, "%s",
        getenv("STILE_SANDBOX")
            ? "stile can't start inside stile, so run the command directly"
            : "on Ubuntu 24.04 or later load stile's AppArmor profile (the .deb does that; "
              "see APPARMOR in man stile), "
              "in Docker or Podman let the container use namespaces and mounts (--security-opt "
              "seccomp=unconfined, apparmor=unconfined and systempaths=unconfined), elsewhere "
              "raise the sysctl user.max_user_namespaces");
    return host_lacks(error, LACK_NAMESPACES);
}
