#include "fuzz.h"

#include "rpc/lines.h"
#include "rpc/message.h"

/* Whatever a line holds can be answered, and the answer is a message. */
static void answer(struct line line, struct line_writer *answers)
{
    AUTO_MESSAGE struct rpc_message message;
    struct error error;
    json_t *reply = rpc_parse(line.text, line.length, &message, &error) < 0
                        ? rpc_error(message.id, (enum rpc_code)message.code, error.message, NULL)
                        : rpc_notification("seen", json_incref(message.params));
    AUTO_MESSAGE struct rpc_message again;
    REQUIRE(rpc_adopt(json_incref(reply), &again, &error) == 0);
    REQUIRE(lines_queue(answers, reply, &error) == 0);
}

static struct buffer answer_all(const char *data, size_t size, size_t step)
{
    struct line_reader reader = {0};
    struct line_writer answers = {0};
    for (size_t at = 0; !reader.ended;) {
        size_t length = size - at < step ? size - at : step;
        lines_feed(&reader, data + at, length);
        at += length;
        struct line line;
        struct error error;
        while (lines_next(&reader, &line, &error) > 0)
            answer(line, &answers);
    }
    buffer_free(&reader.input);
    return answers.output;
}

/* How the bytes are split makes no difference. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer whole = answer_all((const char *)data, size, size);
    AUTO_BUFFER struct buffer split = answer_all((const char *)data, size, 1 + size % 7);
    REQUIRE(strcmp(buffer_text(&whole), buffer_text(&split)) == 0);
    return 0;
}
