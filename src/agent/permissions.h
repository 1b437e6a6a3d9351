/* The steps that a model may ask for by name. */
#pragma once

#include "agent/tools.h"

/* Turns a tool's `permissions` into flags, and makes the confinement that they would lead to. That
 * stays NULL if they ask for nothing. */
int permissions_read(struct call *call, const json_t *permissions, string_list *flags,
                     struct confinement **wider, struct error *error);

/* As consent_seek. They are for one `command`, or if that is NULL, for the rest of the turn. */
enum consent permissions_seek(struct call *call, const string_list *flags, const char *command,
                              struct error *refusal);
