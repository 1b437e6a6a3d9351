#include "sandbox/linux/broker/dossier.h"

#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct dossier *dossier_of(struct dossiers *dossiers, pid_t thread)
{
    struct dossier *dossier = &dossiers->recent[(size_t)thread % ARRAY_LENGTH(dossiers->recent)];
    /* The folder of a thread that has ended refuses all, even once its id has been reused. */
    if (dossier->thread && dossier->thread == thread &&
        faccessat(dossier->folder, "", X_OK, AT_EACCESS | AT_EMPTY_PATH) == 0)
        return dossier;
    if (dossier->thread) {
        close_fd(&dossier->folder);
        close_fd(&dossier->status);
    }
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/%d", thread);
    int folder = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    *dossier = (struct dossier){folder < 0 ? 0 : thread, folder, -1};
    return folder < 0 ? NULL : dossier;
}
