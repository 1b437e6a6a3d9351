/* Init's side of what an observer may ask for: a wider policy, and a pause. */
#pragma once

#include "sandbox/linux/supervise.h"

/* Serves one request, or during a pause all up to its end. If it fails, the run has to end. */
int requests_serve(struct supervisor *supervisor, struct error *error);
