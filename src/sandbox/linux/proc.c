#include "sandbox/linux/proc.h"

#include "base/file.h"
#include "base/path.h"
#include "base/thread.h"
#include "sandbox/linux/host.h"
#include "sandbox/linux/mounts.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Root owns the kernel's entries, and needs no capability to write or chmod them for the whole
 * host. Bound onto itself, each stays read-only when /proc becomes writable. There are some fifty,
 * hence the thread, and the old mount call, which takes half the time of the new ones. */
static void *seal_kernel_entries(void *argument)
{
    struct proc *proc = argument;
    AUTO_LISTING struct listing listing;
    listing_open(&listing, AT_FDCWD, "/proc");
    char path[PATH_MAX];
    for (const struct dirent64 *entry; (entry = listing_next(&listing)); errno = 0)
        if (entry->d_type != DT_LNK && !isdigit((unsigned char)entry->d_name[0]) &&
            (!path_join(path, "/proc", entry->d_name) ||
             syscall(SYS_mount, path, path, NULL, MS_BIND, NULL) < 0))
            break;
    proc->cause = errno;
    return NULL;
}

int proc_begin(struct proc *proc, bool as_root, struct error *error)
{
    static const char *const options[] = {"source", "proc", NULL};
    *proc = (struct proc){.sealing = as_root};
    if (mount_attach(mount_new("proc", options, MOUNT_SEALED | MOUNT_ATTR_NOEXEC), AT_FDCWD,
                     "/proc") < 0)
        return host_refused(error, "mounting a fresh /proc");
    if (as_root && start_thread_beside(seal_kernel_entries, proc, &proc->thread) < 0)
        return error_errno(error, "can't start a thread");
    return 0;
}

int proc_finish(struct proc *proc, struct error *error)
{
    struct mount_attr writable = {.attr_clr = MOUNT_ATTR_RDONLY};
    if (proc->sealing)
        pthread_join(proc->thread, NULL);
    errno = proc->cause;
    if (errno || syscall(SYS_mount_setattr, AT_FDCWD, "/proc", 0, &writable, sizeof writable) < 0)
        return error_errno(error, "can't set up /proc");
    return 0;
}
