/* What keys come to at a shell's prompt, so that the rules see whole lines. */
#pragma once

#include "base/buffer.h"

/* Applies `keys` to `text`, as a terminal's line editing does. It leaves out the control keys
 * that it doesn't know. */
void typing_add(struct buffer *text, const char *keys);

/* Leaves only the line that is yet to end. */
void typing_drop_entered(struct buffer *text);
