/* Sends a descriptor along with a message on a unix socket. Both return as send and recv do. */
#pragma once

#include <sys/types.h>

/* `fd` may be -1 for none. */
ssize_t send_with_fd(int socket, const void *message, size_t size, int fd, int flags);

/* `*fd` is -1 if none has come. */
ssize_t receive_with_fd(int socket, void *message, size_t size, int *fd, int flags);
