/* stile trust: records whether a project's own configuration applies. */
#include "config/trust.h"

#include "cli/commands.h"
#include "cli/message.h"
#include "config/load.h"

#include <stdlib.h>
#include <string.h>

int run_trust(struct arena *arena, const struct options *options, struct error *error)
{
    struct request request = options->request;
    if (options->operands.count)
        request.folder = options->operands.items[0];
    struct settings settings;
    if (settings_find_project(arena, &request, &settings, error) < 0 ||
        trust_record(&settings, !options->no, error) < 0)
        return -1;
    say("%s is %s", settings.project.root, options->no ? "untrusted" : "trusted");
    VECTOR_EACH (file, &settings.project.stamp.files)
        say("  accepted %s", file->path);
    VECTOR_EACH (root, &settings.project.stamp.roots)
        if (strcmp(*root, settings.project.root) != 0)
            say("  accepted %s as a project of its own", *root);
    return EXIT_SUCCESS;
}
