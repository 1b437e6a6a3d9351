/* The GNU extensions that portable code uses, for macOS. The build includes this in each C file. */
#pragma once

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <time.h>

extern char **environ;

#define dirent64 dirent
#define st_ctim st_ctimespec
#define st_mtim st_mtimespec
#define s6_addr32 __u6_addr.__u6_addr32

#define CLOCK_BOOTTIME CLOCK_MONOTONIC
#define CLOCK_REALTIME_COARSE CLOCK_REALTIME
#define HOST_NAME_MAX 255
#define O_PATH O_EXEC /* for folders only */

#define TEMP_FAILURE_RETRY(call)                                                                   \
    ({                                                                                             \
        long retried;                                                                              \
        while ((retried = (call)) == -1 && errno == EINTR)                                         \
            continue;                                                                              \
        retried;                                                                                   \
    })

/* These flags are set just after the call, so no other thread may start a program meanwhile. */
#define SOCK_CLOEXEC O_CLOEXEC
#define SOCK_NONBLOCK (O_CLOEXEC << 1)

/* Under names of their own, since each release of macOS adds a few of them. */
#define accept4 gnu_accept4
#define getrandom gnu_getrandom
#define mempcpy gnu_mempcpy
#define memrchr gnu_memrchr
#define pipe2 gnu_pipe2
#define socket(...) gnu_socket(__VA_ARGS__)
#define socketpair(...) gnu_socketpair(__VA_ARGS__)
#define strchrnul gnu_strchrnul
#define tdestroy gnu_tdestroy

int accept4(int listener, struct sockaddr *address, socklen_t *size, int flags);
ssize_t getrandom(void *bytes, size_t size, unsigned flags);
void *mempcpy(void *to, const void *from, size_t size);
void *memrchr(const void *bytes, int byte, size_t size);
int pipe2(int ends[2], int flags);
int socket(int family, int type, int protocol);
int socketpair(int family, int type, int protocol, int ends[2]);
char *strchrnul(const char *text, int character);
void tdestroy(void *root, void (*release)(void *key));
