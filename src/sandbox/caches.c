#include "sandbox/caches.h"

#include "base/path.h"
#include "state/record.h"

#include <string.h>

const struct rule hide_layers = {
    .kind = RULE_HIDE, .flags = RULE_OPTIONAL, .origin = "the projects' cache layers"};

const struct cache *caches_around(const struct caches *caches, const char *path)
{
    const struct cache *found = NULL;
    VECTOR_EACH (cache, &caches->list)
        if (cache->coverable && path_within(path, cache->path) &&
            (!found || strlen(cache->path) < strlen(found->path)))
            found = cache;
    return found;
}

bool caches_any_coverable(const struct caches *caches)
{
    VECTOR_EACH (cache, &caches->list)
        if (cache->coverable)
            return true;
    return false;
}

bool caches_in_home(const struct caches *caches, const char *path)
{
    return caches->home && path_within(path, caches->home);
}

bool caches_place_in_layer(const struct caches *caches, const char *path, char place[PATH_MAX])
{
    const char *base =
        caches_in_home(caches, path) ? caches->home : caches_around(caches, path)->path;
    const char *below = path_below(path, base);
    return path_copy(place, record_name(base).text) &&
           (!below[0] || path_join(place, place, below));
}
