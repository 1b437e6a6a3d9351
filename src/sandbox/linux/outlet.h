/* Joins the proxy to a run: what it offers at each level, and init's part in that. */
#pragma once

#include "proxy/proxy.h"
#include "sandbox/linux/launch.h"
#include "sandbox/resolve.h"

/* Before init is forked. `*outer` is the proxy's end of a channel, or -1 if the run needs no proxy.
 * Sets errno. */
bool outlet_prepare(struct launch *launch, int *outer);

/* In stile, once it forks no more. It takes over `channel`. NULL on failure. */
struct proxy *outlet_start_proxy(const struct launch *launch, int channel, struct error *error);

/* In init, with walls, before the floor is built: points the command's files at the resolver. */
int outlet_cover_files(struct launch *launch, const rule_set *rules, int stage,
                       struct error *error);

/* In init, once it is in the command's network. It adds to the command's variables. */
int outlet_open(struct launch *launch, struct error *error);
