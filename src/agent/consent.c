#include "agent/consent.h"

#include "model/lenient.h"

static enum consent ask_reviewer(struct agent *agent, const struct question *question,
                                 struct error *refusal)
{
    static const char *const outcomes[] = {
        [REVIEW_ALLOWED] = "allowed", [REVIEW_DENIED] = "denied", [REVIEW_FAILED] = "failed"};
    AUTO_BUFFER struct buffer reason = {0};
    buffer_printf(&reason, "%s%s%s", question->reason, question->detail ? ": " : "",
                  question->detail ? question->detail : "");
    if (!question->action || reason.failed) {
        error_no_memory(refusal);
        return CONSENT_NO;
    }
    struct review review = reviewer_review(
        agent->reviewer, &(struct review_request){question->action, question->subject, reason.bytes,
                                                  question->justification});
    agent_emit(agent,
               json_pack("{ss ss so so}", "type", "review.completed", "outcome",
                         outcomes[review.outcome], "subject", lenient_string(question->subject),
                         "rationale", lenient_string(review.rationale ? review.rationale : "")));
    if (review.ends_turn)
        agent->ending = "auto-review has denied too many actions in a row";
    if (review.outcome == REVIEW_ALLOWED)
        return CONSENT_ONCE;
    error_set(refusal, "%s", review.advice);
    return CONSENT_NO;
}

static enum consent ask_user(struct agent *agent, const struct question *question,
                             struct error *refusal)
{
    enum consent consent = agent->audience.ask(agent->audience.context, question);
    agent->interrupted |= consent == CONSENT_STOP;
    if (consent >= CONSENT_ONCE)
        return consent;
    error_set(refusal, "the user said no. Don't try to get the same effect in another way");
    return CONSENT_NO;
}

enum consent consent_seek(struct agent *agent, const struct ruling *ruling,
                          struct question question, struct error *refusal)
{
    if (ruling->course == COURSE_RUN)
        return CONSENT_ONCE;
    question.reason = ruling->reason;
    const char *obstacle = ruling->obstacle;
    if (ruling->course == COURSE_ASK) {
        if (agent->interrupted || agent->ending)
            obstacle = "the turn is over";
        else if (agent->current->posture.auto_review)
            return ask_reviewer(agent, &question, refusal);
        else if (agent->audience.ask)
            return ask_user(agent, &question, refusal);
        else
            obstacle = "nobody is there to ask";
    }
    ruling_refuse(&(struct ruling){.reason = ruling->reason, .obstacle = obstacle}, question.detail,
                  refusal);
    return CONSENT_NO;
}
