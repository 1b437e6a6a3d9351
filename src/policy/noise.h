/* Blocks that programs shrug off, and that nobody needs to be told of. */
#pragma once

#include "policy/block.h"

#include <stdbool.h>

bool block_is_noise(const struct block *block);
