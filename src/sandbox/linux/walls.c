#include "sandbox/linux/walls.h"

#include "base/file.h"
#include "sandbox/linux/covers.h"
#include "sandbox/linux/mounts.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

int walls_seal(struct arena *arena, const struct plan *plan, inherited_list *inherited,
               struct walls *walls, struct error *error)
{
    *walls = (struct walls){.stage = -1, .settings = -1};
    walls->sources = arena_alloc(arena, plan->mounts.count * sizeof *walls->sources);
    if (!walls->sources)
        return error_no_memory(error);
    if (!plan->resolved->network && network_begin(&walls->network, error) < 0)
        return -1;
    AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);
    if (mount_restrict(root, MOUNT_ATTR_NOSUID) < 0) {
        error_errno(error, "changing a mount");
        return host_advise_on_namespaces(error);
    }
    if (covers_copy_sources(plan, walls->sources, error) < 0 ||
        devices_copy(arena, inherited, &walls->devices, error) < 0)
        return -1;
    if (mount_restrict(root, plan->all_writable ? MOUNT_INERT : MOUNT_SEALED) < 0)
        return error_errno(error, "can't make the file system read-only");
    descriptors_open_spares(inherited);
    return 0;
}

/* Root owns the kernel's entries in /proc, and needs no capability to write or chmod them. So /proc
 * starts read-only, each entry is bound onto itself, and only the rest becomes writable. The old
 * mount call does that in half the time of the new ones. */
static int seal_kernel_entries(void)
{
    struct mount_attr writable = {.attr_clr = MOUNT_ATTR_RDONLY};
    AUTO_LISTING struct listing listing;
    if (!listing_open(&listing, AT_FDCWD, "/proc") || fchdir(listing.fd) < 0)
        return -1;
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if (entry->d_type != DT_LNK && !isdigit((unsigned char)entry->d_name[0]) &&
            syscall(SYS_mount, entry->d_name, entry->d_name, NULL, MS_BIND, NULL) < 0)
            return -1;
    return (int)syscall(SYS_mount_setattr, listing.fd, "", AT_EMPTY_PATH, &writable,
                        sizeof writable);
}

/* For root, `*settings` gets /proc/sys as it lies under the seal. */
static int replace_proc(const struct plan *plan, int *settings, struct error *error)
{
    static const char *const options[] = {"source", "proc", NULL};
    unsigned attributes = MOUNT_ATTR_NOEXEC | (plan->as_root ? MOUNT_SEALED : MOUNT_INERT);
    if (mount_attach(mount_new("proc", options, attributes), AT_FDCWD, "/proc") < 0) {
        error_errno(error, "mounting a fresh /proc");
        return host_advise_on_namespaces(error);
    }
    if (!plan->as_root)
        return 0;
    *settings = open_exactly(AT_FDCWD, "/proc/sys", 0);
    if (seal_kernel_entries() < 0)
        return error_errno(error, "can't make the kernel's settings in /proc read-only");
    return 0;
}

int walls_finish(const struct plan *plan, struct walls *walls, struct error *error)
{
    static const char *const options[] = {"source", "tmpfs", "mode", "0755", NULL};
    walls->stage = mount_new("tmpfs", options, MOUNT_INERT);
    if (walls->stage < 0 ||
        mount_attach(fcntl(walls->stage, F_DUPFD_CLOEXEC, 0), AT_FDCWD, "/dev") < 0) {
        error_errno(error, "mounting a tmpfs");
        return host_advise_on_namespaces(error);
    }
    if (devices_install(walls->stage, &walls->devices, error) < 0 ||
        replace_proc(plan, &walls->settings, error) < 0)
        return -1;
    return covers_install(plan, walls->stage, walls->sources, error);
}

int walls_enter_network(const struct plan *plan, struct walls *walls, struct error *error)
{
    AUTO_CLOSE int settings = take_fd(&walls->settings);
    if (plan->resolved->network)
        return 0;
    if (network_enter(&walls->network, error) < 0)
        return -1;
    /* Root may listen on any port, and keeps no capability to do so. */
    if (settings >= 0)
        (void)write_kernel_file(settings, "net/ipv4/ip_unprivileged_port_start", "0");
    return 0;
}
