#include "cli/watch/question.h"

#include "base/await.h"
#include "base/words.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ttydefaults.h>
#include <termios.h>
#include <unistd.h>

#define PROMPT "       y: for this run, a: always for this project, n: no. Then Enter: "

enum {
    QUIET_MS = 100,
    MOST_FLUSHES = 10,
    MOST_TRIES = 3,
};

/* Undoes what could swallow, hide, move or disguise the question, or type into the answer. */
static const char reset[] =
    "\030\033\\"                                   /* an unfinished sequence or string */
    "\033<\033[4i\033[?2026l"                      /* VT52 mode, and output diverted or held back */
    "\0337\033[=0u\033[>4;0m"                      /* encodings of keys */
    "\033[?6l\033[?69l\033[r\0338"                 /* margins, which move the cursor */
    "\033[0m\033]110\033\\\033]111\033\\"          /* attributes, colours */
    "\033(B\017\033]8;;\033\\"                     /* character set, hyperlink */
    "\033[4l\033[?7h\033[?25h"                     /* inserting, wrapping, the cursor */
    "\033[?1000l\033[?1002l\033[?1003l\033[?1004l" /* mouse, focus */
    "\r\n\033[J";

static bool show(int terminal, const char *text)
{
    return await_write(terminal, text, strlen(text));
}

/* Ctrl-C and Ctrl-\ end the line, since a signal would hit the rest of the pipeline too. */
static struct termios sane_modes(struct termios modes)
{
    modes.c_iflag = (modes.c_iflag & IUTF8) | ICRNL;
    modes.c_oflag = OPOST | ONLCR;
    modes.c_lflag = ICANON | ECHO | ECHOE | ECHOK | ECHOCTL | IEXTEN;
    memset(modes.c_cc, _POSIX_VDISABLE, sizeof modes.c_cc);
    modes.c_cc[VEOF] = CEOF;
    modes.c_cc[VERASE] = CERASE;
    modes.c_cc[VKILL] = CKILL;
    modes.c_cc[VEOL] = CINTR;
    modes.c_cc[VEOL2] = CQUIT;
    return modes;
}

/* Keys that were meant for the command, and the terminal's replies to it, are no answer. */
static bool discard_input(int terminal, struct termios modes)
{
    modes.c_lflag = 0;
    modes.c_cc[VMIN] = 1;
    if (tcsetattr(terminal, TCSANOW, &modes) < 0)
        return false;
    enum awaited awaited = AWAITED_READY;
    for (int i = 0; i < MOST_FLUSHES && awaited == AWAITED_READY; i++) {
        awaited = await_fd(terminal, POLLIN, QUIET_MS);
        if (tcflush(terminal, TCIFLUSH) < 0)
            return false;
    }
    return awaited == AWAITED_TIMEOUT;
}

/* False for a line that is no answer. */
static bool read_answer(int terminal, int timeout_ms, enum answer *answer)
{
    char line[MAX_CANON + 1];
    ssize_t length = -1;
    *answer = ANSWER_STOP;
    while (await_fd(terminal, POLLIN, timeout_ms) == AWAITED_READY &&
           (length = read(terminal, line, sizeof line)) < 0 && errno == EAGAIN)
        continue;
    if (length <= 0 || line[length - 1] != '\n') {
        show(terminal, "\n");
        return true;
    }
    line[length - 1] = '\0';
    for (char *next = line; *next; next++)
        *next = (char)tolower((unsigned char)*next);
    int index = words_index(line[0] && line[1] ? ANSWER_NAMES : "n y a", line);
    *answer = index < 0 ? ANSWER_NO : (enum answer)index;
    return index >= 0;
}

static enum answer converse(int terminal, const struct termios *modes, const char *text,
                            int timeout_ms)
{
    const char *kind = getenv("TERM");
    /* Stopping output first clears a stop of either kind. */
    (void)tcflow(terminal, TCOOFF);
    (void)tcflow(terminal, TCOON);
    if (!show(terminal, kind && strcmp(kind, "dumb") == 0 ? "\r\n" : reset) ||
        !discard_input(terminal, *modes) || tcsetattr(terminal, TCSANOW, modes) < 0 ||
        !show(terminal, text))
        return ANSWER_STOP;
    enum answer answer = ANSWER_NO;
    for (int i = 0; i < MOST_TRIES && show(terminal, PROMPT); i++)
        if (read_answer(terminal, timeout_ms, &answer))
            break;
    return answer;
}

enum answer question_ask(int terminal, const char *text, int timeout_ms)
{
    struct termios saved;
    if (tcgetattr(terminal, &saved) < 0)
        return ANSWER_STOP;
    struct termios modes = sane_modes(saved);
    enum answer answer = converse(terminal, &modes, text, timeout_ms);
    (void)tcflush(terminal, TCIFLUSH);
    (void)tcsetattr(terminal, TCSANOW, &saved);
    return answer;
}
