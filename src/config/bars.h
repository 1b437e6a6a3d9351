/* The administrator's settings that keep a step from being taken. Each returns one, or NULL. */
#pragma once

#include "config/boundary.h"

/* Whether it comes from one of the administrator's files. It may be NULL. */
bool value_is_managed(const struct value *value);

/* To --allow-write. */
const struct value *bar_to_writing(const struct settings *settings,
                                   const struct selection *selection);

/* To turning the network on. */
const struct value *bar_to_network(const struct settings *settings,
                                   const struct boundary *boundary);
