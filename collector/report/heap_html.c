#include "collector/report/heap_html.h"

#include "collector/embed.h"
#include "collector/json.h"

/* clang-format off */
EMBED(HEAP_PAGE_BEFORE_DATA,
      EMBED_FILE(PAGE_DIR "head.html")
      EMBED_TEXT("<style>")
      EMBED_FILE(PAGE_DIR "colours.css")
      EMBED_FILE(PAGE_DIR "page.css")
      EMBED_FILE(PAGE_DIR "inspect/inspect.css")
      EMBED_TEXT("</style>")
      EMBED_FILE(PAGE_DIR "inspect/body.html")
      EMBED_TEXT("<script id=data type=application/json>"));
EMBED(HEAP_PAGE_AFTER_DATA,
      EMBED_TEXT("</script><script>")
      EMBED_FILE(PAGE_DIR "parts.js")
      EMBED_FILE(PAGE_DIR "inspect/treemap.js")
      EMBED_FILE(PAGE_DIR "inspect/inspect.js")
      EMBED_TEXT("</script>\\n"));
/* clang-format on */

bool heap_html(FILE *out, json_t *answer, const char *source_name)
{
    return json_print_in_page(out, HEAP_PAGE_BEFORE_DATA,
                              json_pack("{sO so}", "answer", answer, "source", json_name(source_name)),
                              HEAP_PAGE_AFTER_DATA);
}
