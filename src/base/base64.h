#pragma once

#include "base/buffer.h"

/* In the standard alphabet, with padding. */
void base64_add(struct buffer *buffer, const char *bytes, size_t length);
