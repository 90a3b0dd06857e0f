/* Words for people: sizes, durations, names of things, and a bounded buffer to build sentences in.
 *
 * Nothing here allocates or depends on the locale, so the agent's log and the reports spell things alike. */
#ifndef OOMEN_MODEL_RENDER_TEXT_H
#define OOMEN_MODEL_RENDER_TEXT_H

#include "model/explain/diagnosis.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returned by value, to be used within one expression: printf("%s", text_size(bytes).text). */
struct phrase {
    char text[40];
};

/* "512 B", "6.1 MB", "64 MB". Powers of 1024, as in the JVM's flags. */
struct phrase text_size(double bytes);

/* The process's limit in the parts that were set: "2 GB", "2 GB plus 512 MB of swap". The account may be NULL. */
struct phrase text_limit(double limit_bytes, const Oomen__Account *account);

/* "120 µs", "3 ms", "2.5 s", "14 min", "3.2 h", "12 days". */
struct phrase text_duration(double seconds);

/* "1,234,567", "-12". */
struct phrase text_number(int64_t number);

/* "214,000 entries", "1 entry". */
struct phrase text_count_of(double count, const char *one, const char *many);

/* A size, or "40 threads" in the area that counts threads. */
struct phrase text_amount(Oomen__Area area, double amount);

/* The same for a table whose row names the area: a size, or "40". */
struct phrase text_cell(Oomen__Area area, double amount);

/* A rate in the unit of time that suits it: "6.1 MB/s", "40 MB/h", "3 threads/min". */
struct phrase text_rate(Oomen__Area area, double amount_per_s);

/* Names for JSON, metrics and CSV: "class_space", "warning", "oversized_allocation". "unknown" when out of range. */
const char *text_area_key(Oomen__Area area);
const char *text_level_key(Oomen__Level level);
const char *text_ending_key(enum model_ending ending);
const char *text_pattern_key(Oomen__Pattern pattern);
const char *text_more_memory_key(Oomen__MoreMemory more_memory);

/* The area in a sentence: "class space", "direct memory". */
const char *text_area_name(Oomen__Area area);

/* Text being built in the caller's memory. It is always terminated; what does not fit is cut between characters. */
struct text {
    char *data;
    size_t size_bytes;
    size_t length;
    bool is_cut;
};

struct text text_in(char *data, size_t size_bytes);

/* Appends like printf. The result is valid UTF-8 on one line, safe for a terminal whatever the arguments hold: control
 * characters, direction overrides and bytes that are not UTF-8 become '?'. One call adds at most 2 KB. */
void text_add(struct text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Starts a new line, which text_add cannot. */
void text_break(struct text *text);

/* An untrusted name made safe as by text_add, and cut to fit. NULL reads as "unknown". */
struct safe_name {
    char text[512];
};

struct safe_name text_safe(const char *untrusted);

#endif
