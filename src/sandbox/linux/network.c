#include "sandbox/linux/network.h"

#include "base/file.h"
#include "base/thread.h"
#include "sandbox/linux/host.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

static void *make_network(void *argument)
{
    struct network *network = argument;
    (void)poll(&(struct pollfd){.fd = network->gate}, 1, -1);
    close_fd(&network->gate);
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING};
    AUTO_CLOSE int control =
        unshare(CLONE_NEWNET) < 0 ? -1 : socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool up = control >= 0 && ioctl(control, SIOCSIFFLAGS, &request) == 0;
    network->namespace = up ? ioctl(control, SIOCGSKNS) : -1;
    network->cause = errno;
    return NULL;
}

int network_begin(struct network *network, int shared, int gate, struct error *error)
{
    *network = (struct network){.is_shared = shared >= 0, .namespace = shared};
    if (network->is_shared)
        return 0;
    network->gate = fcntl(gate, F_DUPFD_CLOEXEC, 0);
    if (network->gate < 0 || start_thread_beside(make_network, network, &network->thread) < 0)
        return error_errno(error, "can't start a thread");
    return 0;
}

int network_enter(struct network *network, struct error *error)
{
    if (!network->is_shared)
        pthread_join(network->thread, NULL);
    AUTO_CLOSE int namespace = network->namespace;
    errno = network->cause;
    if (namespace >= 0 && setns(namespace, CLONE_NEWNET) == 0)
        return 0;
    return host_refused(error, "making a private network");
}
