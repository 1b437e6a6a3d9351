#include "sandbox/linux/walls.h"

#include "base/file.h"
#include "sandbox/linux/covers.h"
#include "sandbox/linux/devices.h"
#include "sandbox/linux/mounts.h"
#include "sandbox/linux/ssh_config.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* A network with nothing but a loopback. */
static int make_network(bool as_root)
{
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    if (unshare(CLONE_NEWNET) < 0)
        return -1;
    /* Root may listen on any port, and keeps no capability to do so. */
    if (as_root)
        (void)write_kernel_file(AT_FDCWD, "/proc/sys/net/ipv4/ip_unprivileged_port_start", "0");
    AUTO_CLOSE int control = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    return control < 0 ? -1 : ioctl(control, SIOCSIFFLAGS, &request);
}

int walls_begin(struct walls *walls, bool as_root, bool own_network, struct error *error)
{
    *walls = (struct walls){.as_root = as_root, .stage = -1};
    if (own_network && make_network(as_root) < 0)
        return host_refused(error, "making a private network");
    return proc_begin(&walls->proc, as_root, error);
}

int walls_build(struct arena *arena, const struct plan *plan, const inherited_list *inherited,
                struct walls *walls, struct error *error)
{
    static const char *const options[] = {"source", "tmpfs", "mode", "0755", NULL};
    device_list devices = {0};
    int *sources = arena_alloc(arena, plan->mounts.count * sizeof *sources);
    if (!sources)
        return error_no_memory(error);
    if (covers_copy_sources(plan, sources, error) < 0 ||
        devices_copy(arena, inherited, &devices, error) < 0)
        return -1;
    AUTO_CLOSE int root = open("/", O_PATH | O_CLOEXEC);
    if (mount_restrict(root, plan->all_writable ? MOUNT_INERT : MOUNT_SEALED) < 0)
        return host_refused(error, "making the file system read-only");
    walls->stage = mount_new("tmpfs", options, MOUNT_INERT);
    if (walls->stage < 0 || mount_attach(fcntl(walls->stage, F_DUPFD_CLOEXEC, 0), root, "dev") < 0)
        return host_refused(error, "mounting a tmpfs");
    if (devices_install(walls->stage, &devices, error) < 0 ||
        covers_install(plan, walls->stage, sources, error) < 0)
        return -1;
    if (!walls->as_root)
        ssh_config_adopt(walls->stage);
    return 0;
}

int walls_finish(struct walls *walls, struct error *error)
{
    return proc_finish(&walls->proc, error);
}
