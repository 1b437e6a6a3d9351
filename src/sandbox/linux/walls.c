#include "sandbox/linux/walls.h"

#include "base/file.h"
#include "sandbox/linux/covers.h"
#include "sandbox/linux/mounts.h"

#include <ctype.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

int walls_seal(struct arena *arena, const struct plan *plan, inherited_list *inherited,
               struct walls *walls, struct error *error)
{
    *walls = (struct walls){.stage = -1};
    walls->sources = arena_alloc(arena, plan->mounts.count * sizeof *walls->sources);
    if (!walls->sources)
        return error_no_memory(error);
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

/* Root owns the kernel's entries in /proc, and needs no capability to write or chmod them. */
static int seal_kernel_entries(void)
{
    AUTO_LISTING struct listing listing;
    if (!listing_open(&listing, AT_FDCWD, "/proc"))
        return -1;
    for (const struct dirent64 *entry; (entry = listing_next(&listing));)
        if (entry->d_type != DT_LNK && !isdigit((unsigned char)entry->d_name[0]) &&
            mount_attach(mount_copy(listing.fd, entry->d_name, MOUNT_SEALED), listing.fd,
                         entry->d_name) < 0)
            return -1;
    return 0;
}

static int replace_proc(const struct plan *plan, struct error *error)
{
    static const char *const options[] = {"source", "proc", NULL};
    if (mount_attach(mount_new("proc", options, MOUNT_INERT | MOUNT_ATTR_NOEXEC), AT_FDCWD,
                     "/proc") < 0) {
        error_errno(error, "mounting a fresh /proc");
        return host_advise_on_namespaces(error);
    }
    /* Root may listen on any port, and keeps no capability to do so. */
    if (plan->as_root && !plan->resolved->network)
        (void)write_kernel_file(AT_FDCWD, "/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    if (plan->as_root && seal_kernel_entries() < 0)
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
    if (devices_install(walls->stage, &walls->devices, error) < 0 || replace_proc(plan, error) < 0)
        return -1;
    return covers_install(plan, walls->stage, walls->sources, error);
}

int walls_isolate_network(const struct plan *plan, struct error *error)
{
    if (plan->resolved->network)
        return 0;
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    AUTO_CLOSE int control =
        unshare(CLONE_NEWNET) < 0 ? -1 : socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (control < 0 || ioctl(control, SIOCSIFFLAGS, &request) < 0) {
        error_errno(error, "making a private network");
        return host_advise_on_namespaces(error);
    }
    return 0;
}
