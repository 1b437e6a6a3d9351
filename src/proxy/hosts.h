/* The command's own /etc/hosts. */
#pragma once

#include "policy/reach.h"

#include <stdio.h>

/* Writes `text` without the allowed names, so that programs ask the proxy's resolver for those. The
 * names of the loopback and `own_name`, the machine's, stay. Returns whether any was left out. */
bool hosts_write_filtered(FILE *stream, const char *text, const struct reach *reach,
                          const char *own_name);
