/* The tool caches of one run, as resolving finds them. */
#pragma once

#include "policy/caches.h"
#include "policy/rules.h"
#include "state/layer.h"

/* One that the rules let the command read, and not write. */
struct cache {
    const struct cache_kind *kind;
    const char *path; /* canonical */
    bool exists;
    bool coverable; /* with walls, it can have an overlay */
    bool overlaid;  /* known only to init */
};

/* They have no rules: the real folders stay read-only, whatever becomes of the layer. */
struct caches {
    VECTOR(struct cache) list;
    const char *home;   /* canonical */
    const char *layer;  /* canonical; NULL if none can be kept */
    const char *direct; /* where variables point; set when the run starts */
    struct lease lease; /* likewise */
    bool can_download;
};

/* For the folder of all layers: none is for another project to read. */
extern const struct rule hide_layers;

/* The outermost coverable cache that holds `path`, or NULL. With walls, that gets an overlay. */
const struct cache *caches_around(const struct caches *caches, const char *path);

bool caches_any_coverable(const struct caches *caches);

bool caches_in_home(const struct caches *caches, const char *path);

/* Where a generation or an upper folder has `path`, which is the home folder or in a cache. */
bool caches_place_in_layer(const struct caches *caches, const char *path, char place[PATH_MAX]);
