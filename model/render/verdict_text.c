#include "model/render/verdict_text.h"

#include "model/render/advice.h"
#include "model/render/evidence.h"
#include "model/render/summary.h"

#include <math.h>

static void attach_words(struct worded_verdict *worded)
{
    worded->verdict.summary = worded->summary;
    worded->verdict.advice = worded->advice;
    worded->verdict.evidence = worded->evidence.lines;
    worded->verdict.n_evidence = worded->evidence.count;
}

void verdict_text_of(const struct diagnosis *diagnosis, struct worded_verdict *worded)
{
    *worded = (struct worded_verdict){.verdict = OOMEN__VERDICT__INIT};
    struct text text = text_in(worded->summary, sizeof worded->summary);
    summary_add(&text, diagnosis);
    text = text_in(worded->advice, sizeof worded->advice);
    advice_add(&text, diagnosis);
    text = text_in(worded->harmless_if, sizeof worded->harmless_if);
    advice_add_harmless_if(&text, diagnosis);
    evidence_tell(diagnosis, &worded->evidence);
    attach_words(worded);

    Oomen__Verdict *verdict = &worded->verdict;
    verdict->area = diagnosis->area;
    verdict->pattern = diagnosis->pattern;
    verdict->harmless_if = *worded->harmless_if ? worded->harmless_if : NULL;
    verdict->has_more_memory = diagnosis->stage != STAGE_HEALTHY;
    verdict->more_memory = diagnosis->more_memory;
    verdict->has_explained = !isnan(diagnosis->suspects.explained);
    verdict->explained = verdict->has_explained ? diagnosis->suspects.explained : 0;
    verdict->growth = (Oomen__Growth *)diagnosis->growth;
    verdict->suspects = worded->suspects;
    for (; verdict->n_suspects < diagnosis->suspects.count; verdict->n_suspects++) {
        worded->suspects[verdict->n_suspects] = (Oomen__Suspect *)&diagnosis->suspects.ranked[verdict->n_suspects];
    }
}

static void add_death(struct text *text, const struct death *death)
{
    const Oomen__End *end = death->end;
    if (death->cause == MODEL_CAUSE_OTHER) {
        text_add(text, "the JVM crashed%s%.200s, and a lack of memory was not the cause.", end->fault ? " with " : "",
                 end->fault ? end->fault : "");
    } else {
        text_add(text, "the JVM %s, and whether memory was the cause cannot be told.",
                 death->ending == MODEL_CRASHED ? "crashed"
                 : end && end->has_signal       ? "was killed"
                                                : "was killed or its record was cut off");
    }
}

static void tell_of_last_sight(const struct death *death, struct sentences *evidence)
{
    const bool has_limit = !isnan(death->process_limit);
    if (!isnan(death->process_used)) {
        text_add(sentences_next(evidence),
                 "When last seen, the process had %s resident, %s%s. A burst in its last second would not show.",
                 text_size(death->process_used).text, has_limit ? "under a limit of " : "with no known limit",
                 has_limit ? text_size(death->process_limit).text : "");
    }
}

void verdict_text_after_death(const struct death *death, const Oomen__Verdict *verdict, struct worded_verdict *worded)
{
    static const char after_crash[] = "Read the JVM's hs_err_pid file, which has the stack of the crash.";
    static const char after_kill[] = "Look for the reason outside the JVM: in the kernel's log (dmesg), or in the "
                                     "state of its container or service.";
    const bool was_healthy = verdict->pattern == OOMEN__PATTERN__PATTERN_HEALTHY;
    const bool is_unknown = death->cause == MODEL_CAUSE_UNKNOWN;
    *worded = (struct worded_verdict){.verdict = *verdict};
    struct text text = text_in(worded->summary, sizeof worded->summary);
    add_death(&text, death);
    text_add(&text, " %s%s",
             was_healthy ? "No area had failed or was growing." : "Before that: ", was_healthy ? "" : verdict->summary);
    text = text_in(worded->advice, sizeof worded->advice);
    text_add(&text, "%s", !was_healthy ? verdict->advice : is_unknown ? after_kill : after_crash);
    if (is_unknown) {
        tell_of_last_sight(death, &worded->evidence);
    }
    for (size_t i = 0; i < verdict->n_evidence; i++) {
        text_add(sentences_next(&worded->evidence), "%s", verdict->evidence[i]);
    }
    attach_words(worded);
}
