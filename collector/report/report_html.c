/* The page is fixed text around one block of JSON, from which its script builds everything as text nodes. So nothing
 * that the JVM named is ever markup, and the policy in head.html forbids every request. */
#include "collector/embed.h"
#include "collector/json.h"
#include "collector/report/report.h"
#include "collector/report/timeline.h"

/* clang-format off */
EMBED(PAGE_BEFORE_DATA,
      EMBED_FILE(PAGE_DIR "head.html")
      EMBED_TEXT("<style>")
      EMBED_FILE(DYGRAPHS_DIR "dygraph.min.css")
      EMBED_FILE(PAGE_DIR "colours.css")
      EMBED_FILE(PAGE_DIR "page.css")
      EMBED_TEXT("</style>")
      EMBED_FILE(PAGE_DIR "body.html")
      EMBED_TEXT("<script id=data type=application/json>"));
EMBED(PAGE_AFTER_DATA,
      EMBED_TEXT("</script><script>")
      EMBED_FILE(DYGRAPHS_DIR "dygraph.min.js")
      EMBED_TEXT("\\n</script><script>")
      EMBED_FILE(PAGE_DIR "parts.js")
      EMBED_FILE(PAGE_DIR "clock.js")
      EMBED_FILE(PAGE_DIR "verdict.js")
      EMBED_FILE(PAGE_DIR "lines.js")
      EMBED_FILE(PAGE_DIR "charts.js")
      EMBED_FILE(PAGE_DIR "moment.js")
      EMBED_FILE(PAGE_DIR "account.js")
      EMBED_FILE(PAGE_DIR "flame.js")
      EMBED_FILE(PAGE_DIR "heap.js")
      EMBED_FILE(PAGE_DIR "page.js")
      EMBED_TEXT("</script>\\n"));
/* clang-format on */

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
    return json_print_in_page(out, PAGE_BEFORE_DATA, data, PAGE_AFTER_DATA);
}
