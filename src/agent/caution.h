/* What the steps that a model asks for by name would open besides, as a block's remedy says it. */
#pragma once

#include "agent/confinement.h"
#include "base/buffer.h"

/* `flags` has each value as a word of its own, and canonical paths. It adds nothing if there is
 * nothing to warn of. */
int caution_write(struct arena *arena, const struct confinement *confinement,
                  const string_list *flags, struct buffer *text, struct error *error);
