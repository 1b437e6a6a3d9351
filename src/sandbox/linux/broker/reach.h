/* Names the connections that the boundary refuses, in a watched run. It keeps errno. */
#pragma once

#include "sandbox/linux/broker/calls.h"
#include "sandbox/linux/broker/dial.h"

/* For a unix socket that is not the command's to reach. */
void block_socket_file(const struct caller *caller, int file);

/* For any connect to an IP address. */
void block_address(const struct broker *broker, const struct caller *caller,
                   const struct address *address);
