/* What the user is asked. An answer is a typed line, so that no stray key can give one. */
#include "base/words.h"
#include "console/talk.h"

#include <stdint.h>
#include <stdlib.h>

int talk_choose(struct talk *talk, const char *label, const char *choices, int usual)
{
    AUTO_BUFFER struct buffer line = {0};
    screen_settle(&talk->view.screen);
    while (editor_read_answer(talk->editor, label, &line) == EDITOR_LINE) {
        if (line.length == 0 && usual >= 0)
            return usual;
        const char *rest = choices;
        char word[WORD_SIZE];
        for (int index = 0; line.length > 0 && words_next(&rest, word); index++)
            if (strncasecmp(word, line.bytes, line.length == 1 ? 1 : sizeof word) == 0)
                return index;
    }
    return -1;
}

int talk_pick(struct talk *talk, size_t count)
{
    AUTO_BUFFER struct buffer line = {0};
    while (editor_read_answer(talk->editor, "Number, or Enter for none: ", &line) == EDITOR_LINE &&
           line.length > 0) {
        char *rest = NULL;
        unsigned long number = strtoul(line.bytes, &rest, 10);
        if (!*rest && number >= 1 && number <= count)
            return (int)number - 1;
    }
    return -1;
}

enum consent talk_ask(void *context, const struct question *question)
{
    struct talk *talk = context;
    struct screen *screen = &talk->view.screen;
    screen_line(screen, STYLE_YELLOW, "%s", question->title);
    /* The model's words come first, and stile's are nearest to the answer. */
    if (question->justification && *question->justification)
        screen_line(screen, STYLE_PLAIN, "  The model says: \"%.300s\"", question->justification);
    screen_block(screen, STYLE_BOLD, "  | ", question->subject, SIZE_MAX);
    screen_line(screen, STYLE_PLAIN, "  Asked because %s%s", question->reason,
                question->detail ? ":" : ".");
    if (question->detail)
        screen_line(screen, STYLE_PLAIN, "    %s", question->detail);
    const struct {
        const char *word, *meaning;
        enum consent consent;
    } all[] = {
        {"yes", question->once, CONSENT_ONCE},
        {"conversation", question->for_conversation, CONSENT_CONVERSATION},
        {"always", question->always, CONSENT_ALWAYS},
        {"no", "and the model goes on without; Ctrl-C ends the turn", CONSENT_NO},
    };
    enum consent offered[ARRAY_LENGTH(all)];
    size_t count = 0;
    AUTO_BUFFER struct buffer words = {0};
    ARRAY_EACH (choice, all) {
        if (!choice->meaning)
            continue;
        screen_line(screen, STYLE_PLAIN, "  %c  %s, %s", choice->word[0],
                    choice->consent == CONSENT_NO ? "no" : "yes", choice->meaning);
        buffer_printf(&words, "%s%s", count ? " " : "", choice->word);
        offered[count++] = choice->consent;
    }
    int chosen = talk_choose(talk, "Answer: ", buffer_text(&words), -1);
    return chosen < 0 ? CONSENT_STOP : offered[chosen];
}
