/* In an ordinary user's namespace root's files seem to belong to nobody, and ssh then refuses to
 * start if its system configuration includes one. So each gets a copy of the user's own on top. */
#pragma once

/* Call in the finished view, so that only what may be read is copied. A file that can't be copied
 * stays as it is. */
void ssh_config_adopt(int stage);
