/* Names the connections that the boundary refuses, in a watched run. */
#pragma once

#include "sandbox/linux/broker/calls.h"
#include "sandbox/linux/broker/dial.h"

/* For a unix socket that is not the command's to reach. */
void block_socket_file(const struct caller *caller, int file);

/* For any connect. Returns whether the call may be held, and so must not be made; errno is then the
 * error that it would have had. */
bool block_address(struct broker *broker, const struct caller *caller, int fd,
                   const struct address *address);

/* The two places on the host's loopback that a command without walls may connect to. */
bool is_proxy(const struct broker *broker, const struct address *address);
bool is_allowed_port(const struct broker *broker, const struct address *address);
