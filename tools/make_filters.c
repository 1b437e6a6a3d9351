/* Writes the C source of the seccomp filters that sandbox/linux/traps.h declares. */
#include "base/arena.h"
#include "sandbox/linux/traps.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/kd.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

/* file_setattr. A later call might do something that no rule here knows about. */
enum {
    HIGHEST_REVIEWED_CALL = 469
};

enum {
    FIRST_X32_CALL = 0x40000000,
    SOCKET_TYPE_MASK = 0xf,
};

/* The kernel ignores the upper half of an int argument, so a rule must too. */
#define INT_IS(index, value)                                                                       \
    {                                                                                              \
        index, SCMP_CMP_MASKED_EQ, UINT32_MAX, value                                               \
    }
#define HAS_FLAG(index, flag)                                                                      \
    {                                                                                              \
        index, SCMP_CMP_MASKED_EQ, flag, flag                                                      \
    }
#define UNIX_SOCKET_OF(type)                                                                       \
    {                                                                                              \
        INT_IS(0, AF_UNIX),                                                                        \
        {                                                                                          \
            1, SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, type                                          \
        }                                                                                          \
    }
#define REFUSE(cause) 0, SCMP_ACT_ERRNO(cause)
#define TRAP(group) group, SCMP_ACT_NOTIFY

static const struct filter_rule {
    const char *call;
    unsigned group; /* 0 for a rule of every filter */
    uint32_t action;
    struct scmp_arg_cmp conditions[2];
} rules[] = {
    /* A ring does its work with no system call for a filter to see. */
    {"io_uring_setup", REFUSE(ENOSYS), {}},
    {"io_uring_enter", REFUSE(ENOSYS), {}},
    {"io_uring_register", REFUSE(ENOSYS), {}},
    /* Keyrings hold credentials, and belong to no namespace. */
    {"keyctl", REFUSE(ENOSYS), {}},
    {"add_key", REFUSE(ENOSYS), {}},
    {"request_key", REFUSE(ENOSYS), {}},
    /* A handle reaches a file by no path. */
    {"open_by_handle_at", REFUSE(EPERM), {}},
    /* A user namespace brings capabilities back. The flags of clone3 are out of a filter's sight,
     * and the C library falls back to clone. */
    {"unshare", REFUSE(EPERM), {HAS_FLAG(0, CLONE_NEWUSER)}},
    {"clone", REFUSE(EPERM), {HAS_FLAG(0, CLONE_NEWUSER)}},
    {"clone3", REFUSE(ENOSYS), {}},
    {"setns", REFUSE(EPERM), {}},
    /* A newer listener would outrank the broker's. */
    {"seccomp", REFUSE(EPERM), {HAS_FLAG(1, SECCOMP_FILTER_FLAG_NEW_LISTENER)}},
    /* Ways to put input into the terminal, now or at a later key press. */
    {"ioctl", REFUSE(EPERM), {INT_IS(1, TIOCSTI)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, TIOCLINUX)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, TIOCSETD)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, KDSKBENT)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, KDSKBSENT)}},

    /* A subvolume is a folder that neither Landlock nor the broker sees being made, and a snapshot
     * has no covers. */
    {"ioctl", REFUSE(EPERM), {INT_IS(1, BTRFS_IOC_SUBVOL_CREATE)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, BTRFS_IOC_SUBVOL_CREATE_V2)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, BTRFS_IOC_SNAP_CREATE)}},
    {"ioctl", REFUSE(EPERM), {INT_IS(1, BTRFS_IOC_SNAP_CREATE_V2)}},

    {"mkdir", TRAP(TRAP_NAMES), {}},
    {"mkdirat", TRAP(TRAP_NAMES), {}},
    {"mknod", TRAP(TRAP_NAMES), {}},
    {"mknodat", TRAP(TRAP_NAMES), {}},
    {"symlink", TRAP(TRAP_NAMES), {}},
    {"symlinkat", TRAP(TRAP_NAMES), {}},
    {"link", TRAP(TRAP_NAMES), {}},
    {"linkat", TRAP(TRAP_NAMES), {}},
    {"rename", TRAP(TRAP_NAMES), {}},
    {"renameat", TRAP(TRAP_NAMES), {}},
    {"renameat2", TRAP(TRAP_NAMES), {}},

    {"creat", TRAP(TRAP_NEW_FILES), {}},
    {"open", TRAP(TRAP_NEW_FILES), {HAS_FLAG(1, O_CREAT)}},
    {"openat", TRAP(TRAP_NEW_FILES), {HAS_FLAG(2, O_CREAT)}},
    {"openat2", TRAP(TRAP_NEW_FILES), {}},

    {"bind", TRAP(TRAP_SOCKETS), {}},
    {"connect", TRAP(TRAP_SOCKETS), {}},
    {"socket", TRAP(TRAP_SOCKETS), UNIX_SOCKET_OF(SOCK_DGRAM)},
    {"socket", TRAP(TRAP_SOCKETS), UNIX_SOCKET_OF(SOCK_RAW)},
    {"socketpair", TRAP(TRAP_SOCKETS), UNIX_SOCKET_OF(SOCK_DGRAM)},
    {"socketpair", TRAP(TRAP_SOCKETS), UNIX_SOCKET_OF(SOCK_RAW)},
};

static void check(int result, const char *what)
{
    if (result >= 0)
        return;
    (void)fprintf(stderr, "make_filters: %s: %s\n", what, strerror(-result));
    exit(EXIT_FAILURE);
}

static void add_rule(scmp_filter_ctx filter, const struct filter_rule *rule)
{
    unsigned count = rule->conditions[1].op ? 2 : rule->conditions[0].op != 0;
    check(seccomp_rule_add_array(filter, rule->action, seccomp_syscall_resolve_name(rule->call),
                                 count, rule->conditions),
          rule->call);
}

/* Other families, vsock above all, are not held by a network namespace. */
static void limit_socket_families(scmp_filter_ctx filter, const char *call)
{
    add_rule(filter,
             &(struct filter_rule){call, REFUSE(EAFNOSUPPORT), {{0, SCMP_CMP_GT, AF_NETLINK, 0}}});
    for (unsigned family = AF_INET + 1; family < AF_NETLINK; family++)
        if (family != AF_INET6)
            add_rule(filter,
                     &(struct filter_rule){call, REFUSE(EAFNOSUPPORT), {INT_IS(0, family)}});
}

static void write_step(FILE *source, const struct sock_filter *step)
{
    (void)fprintf(source, "    {%#x, %u, %u, %#x},\n", step->code, step->jt, step->jf, step->k);
}

static void write_filter(FILE *source, unsigned traps)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    FILE *compiled = tmpfile();
    check(filter && compiled ? 0 : -ENOMEM, "starting a filter");
    check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS), "foreign ABIs");
    check(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "sorting into a tree");
    ARRAY_EACH (rule, rules)
        if (!rule->group || (rule->group & traps))
            add_rule(filter, rule);
    limit_socket_families(filter, "socket");
    limit_socket_families(filter, "socketpair");
    check(seccomp_export_bpf(filter, fileno(compiled)), "compiling");
    seccomp_release(filter);

    /* libseccomp has no rule for a range of calls. It deals with x32 calls itself. */
    static const struct sock_filter preamble[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, HIGHEST_REVIEWED_CALL, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, FIRST_X32_CALL, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
    };
    (void)fprintf(source, "static const struct sock_filter steps_%u[] = {\n", traps);
    ARRAY_EACH (step, preamble)
        write_step(source, step);
    check(fseek(compiled, 0, SEEK_SET) < 0 ? -errno : 0, "reading the filter");
    for (struct sock_filter step; fread(&step, sizeof step, 1, compiled) == 1;)
        write_step(source, &step);
    (void)fprintf(source, "};\n");
    (void)fclose(compiled);
}

int main(int argc, char **argv)
{
    check(argc == 2 ? 0 : -EINVAL, "give the output file");
    /* What the building kernel supports says nothing about the one that will run the filters. */
    check(seccomp_api_set(6), "choosing the API level");
    FILE *source = fopen(argv[1], "we");
    check(source ? 0 : -errno, argv[1]);
    (void)fprintf(source, "#include \"base/arena.h\"\n#include \"sandbox/linux/traps.h\"\n");
    for (unsigned traps = 0; traps < TRAP_SETS; traps++)
        write_filter(source, traps);
    (void)fprintf(source, "const struct sock_fprog filters[TRAP_SETS] = {\n");
    for (unsigned traps = 0; traps < TRAP_SETS; traps++)
        (void)fprintf(source, "    {ARRAY_LENGTH(steps_%u), (struct sock_filter *)steps_%u},\n",
                      traps, traps);
    (void)fprintf(source, "};\n");
    check(fclose(source) == 0 ? 0 : -errno, argv[1]);
    return EXIT_SUCCESS;
}
