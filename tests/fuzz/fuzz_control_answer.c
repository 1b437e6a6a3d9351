#include "fuzz.h"

#include "cli/watch/control.h"

/* Only a packet that names a question counts, and only one of the known words agrees. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    unsigned question = 0;
    enum answer answer = ANSWER_STOP;
    if (!control_parse_answer((const char *)data, size, &question, &answer))
        return 0;
    REQUIRE(question > 0 && answer != ANSWER_STOP);
    const char *word = answer == ANSWER_YES ? "\"yes\"" : "\"always\"";
    REQUIRE(answer == ANSWER_NO || memchr(data, '\\', size) ||
            memmem(data, size, word, strlen(word)));
    return 0;
}
