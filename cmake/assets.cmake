# The pages' parts, which these sources take in through collector/embed.h.
find_path(DYGRAPHS_DIR dygraph.min.js PATHS /usr/share/javascript/dygraphs /usr/local/share/javascript/dygraphs REQUIRED
          DOC "The folder of dygraph.min.js and dygraph.min.css")
set(PAGE_DIR ${CMAKE_SOURCE_DIR}/collector/page)
file(GLOB_RECURSE page_parts CONFIGURE_DEPENDS ${PAGE_DIR}/*)
set_source_files_properties(collector/report/report_html.c collector/report/heap_html.c
    collector/server/roster_page.c PROPERTIES
    COMPILE_DEFINITIONS "PAGE_DIR=\"${PAGE_DIR}/\";DYGRAPHS_DIR=\"${DYGRAPHS_DIR}/\""
    OBJECT_DEPENDS "${page_parts};${DYGRAPHS_DIR}/dygraph.min.js;${DYGRAPHS_DIR}/dygraph.min.css")
