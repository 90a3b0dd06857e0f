/* The page is fixed text around one block of JSON, from which its script builds everything as text nodes. So nothing
 * that the JVM named is ever markup, and the policy in head.html forbids every request. */
#include "collector/json.h"
#include "collector/report/report.h"
#include "collector/report/timeline.h"

#define LITERAL(text) ".ascii \"" text "\"\n"
#define FILE_TEXT(path) ".incbin \"" path "\"\n"

/* clang-format off */
__asm__(".pushsection .rodata\n"
        "PAGE_BEFORE_DATA:\n"
        FILE_TEXT(PAGE_DIR "head.html")
        LITERAL("<style>")
        FILE_TEXT(DYGRAPHS_DIR "dygraph.min.css")
        FILE_TEXT(PAGE_DIR "page.css")
        LITERAL("</style>")
        FILE_TEXT(PAGE_DIR "body.html")
        LITERAL("<script id=data type=application/json>")
        ".byte 0\n"
        "PAGE_AFTER_DATA:\n"
        LITERAL("</script><script>")
        FILE_TEXT(DYGRAPHS_DIR "dygraph.min.js")
        LITERAL("\\n</script><script>")
        FILE_TEXT(PAGE_DIR "parts.js")
        FILE_TEXT(PAGE_DIR "verdict.js")
        FILE_TEXT(PAGE_DIR "charts.js")
        FILE_TEXT(PAGE_DIR "moment.js")
        FILE_TEXT(PAGE_DIR "flame.js")
        FILE_TEXT(PAGE_DIR "heap.js")
        FILE_TEXT(PAGE_DIR "page.js")
        LITERAL("</script>\\n")
        ".byte 0\n"
        ".popsection");
/* clang-format on */

extern const char PAGE_BEFORE_DATA[] __attribute__((visibility("hidden")));
extern const char PAGE_AFTER_DATA[] __attribute__((visibility("hidden")));

/* In JSON a '<' can only be inside a string, where its escape means the same and cannot end the script element. */
static int write_without_markup(const char *json, size_t size_bytes, void *out)
{
    for (size_t i = 0; i < size_bytes; i++)
        if (json[i] == '<')
            fputs("\\u003c", out);
        else
            fputc(json[i], out);
    return ferror(out) ? -1 : 0;
}

/* Stacks would be most of the page, so each frame is spelt once, and the sites refer to it by its index. */
static json_t *number_frames(const json_t *sites)
{
    json_t *frames = json_array();
    json_t *indexes = json_object();
    bool is_whole = frames && indexes;
    for (size_t site = 0; is_whole && site < json_array_size(sites); site++) {
        json_t *stack = json_object_get(json_array_get(sites, site), "stack");
        for (size_t depth = 0; is_whole && depth < json_array_size(stack); depth++) {
            json_t *frame = json_array_get(stack, depth);
            const char *name = json_string_value(frame);
            if (!json_object_get(indexes, name)) {
                is_whole = json_object_set_new(indexes, name, json_count(json_array_size(frames))) == 0 &&
                           json_array_append(frames, frame) == 0;
            }
            is_whole &= json_array_set(stack, depth, json_object_get(indexes, name)) == 0;
        }
    }
    json_decref(indexes);
    if (!is_whole) {
        json_decref(frames);
        return NULL;
    }
    return frames;
}

bool report_html(FILE *out, struct recording *recording, const struct model *model)
{
    json_t *report = report_value(recording, model);
    json_t *frames = number_frames(json_object_get(report, "sites"));
    json_t *data =
        json_pack("{so so so}", "report", report, "frames", frames, "timeline", timeline_value(recording, model));
    const bool is_written =
        data && fputs(PAGE_BEFORE_DATA, out) >= 0 &&
        json_dump_callback(data, write_without_markup, out, JSON_COMPACT | JSON_REAL_PRECISION(12)) == 0 &&
        fputs(PAGE_AFTER_DATA, out) >= 0;
    json_decref(data);
    return is_written;
}
