/* With the network off and no namespace for it, keeps IP sockets to the command's own listeners. */
#pragma once

#include "base/arena.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/types.h>

typedef VECTOR(ino_t) inode_list;

/* A TCP socket that can use only the loopback device, or a UDP one that can't send. Programs make
 * the latter just to ask about interfaces. Failure is -1 with errno set. */
int loopback_socket(int family, int type, int protocol);

/* Binding to some addresses moves a socket to another device, even if that fails. */
bool loopback_is_local(const struct sockaddr_storage *address);

/* Whether the unix socket with this inode is still open anywhere. */
bool unix_socket_exists(ino_t inode);

struct listeners {
    unsigned all, own;
};

/* Those on a TCP port, in network order, of the calling thread's network. */
bool loopback_count(const inode_list *own, in_port_t port, struct listeners *found);

/* 0 if only sockets among `own` listen at the address, else -1 with errno set. */
int loopback_check(const inode_list *own, const struct sockaddr_storage *address);
