#include "sandbox/linux/proc.h"

#include "base/file.h"

#include "sandbox/linux/host.h"
#include "sandbox/linux/mounts.h"

#include <ctype.h>

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Root owns the kernel's entries, and needs no capability to write or chmod them for the whole
 * host. Bound onto itself, each stays read-only when /proc becomes writable. There are some fifty,
 * and the old mount call takes half the time of the new ones. */
static int seal_kernel_entries(void)
{
    AUTO_LISTING struct listing listing;
    if (!listing_open(&listing, AT_FDCWD, "/proc") || fchdir(listing.fd) < 0)
        return -1;
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if (entry->d_type != DT_LNK && !isdigit((unsigned char)entry->d_name[0]) &&
            syscall(SYS_mount, entry->d_name, entry->d_name, NULL, MS_BIND, NULL) < 0)
            return -1;
    return 0;
}

int proc_mount(bool as_root, int *settings, struct error *error)
{
    static const char *const options[] = {"source", "proc", NULL};
    if (mount_attach(mount_new("proc", options, MOUNT_SEALED | MOUNT_ATTR_NOEXEC), AT_FDCWD,
                     "/proc") < 0)
        return host_refused(error, "mounting a fresh /proc");
    if (!as_root)
        return 0;
    *settings = open_exactly(AT_FDCWD, "/proc/sys", 0);
    return seal_kernel_entries() < 0
               ? error_errno(error, "can't make the kernel's entries in /proc read-only")
               : 0;
}

int proc_open_up(void)
{
    struct mount_attr writable = {.attr_clr = MOUNT_ATTR_RDONLY};
    return (int)syscall(SYS_mount_setattr, AT_FDCWD, "/proc", 0, &writable, sizeof writable);
}
