/* One line for each site: its frames root first and then its class, joined by ';', then a space and a number.
 * By owner, the first frame is the field that keeps the site's objects. */
#include "collector/export/export.h"
#include "collector/ranking.h"
#include "model/model.h"

#include <stdlib.h>
#include <string.h>

static void write_name(FILE *out, const char *untrusted)
{
    const struct safe_name name = text_safe(untrusted);
    for (const char *at = name.text; *at != '\0'; at++)
        fputc(strchr("; ", *at) ? '_' : *at, out);
}

bool export_collapsed(FILE *out, const struct export_request *request)
{
    const struct model_site **sites = ranking_sites(request->model);
    if (!sites)
        return false;
    for (size_t i = 0; sites[i]; i++) {
        const struct model_site *site = sites[i];
        const double bytes = request->measure == EXPORT_LIVE        ? (double)site->live_bytes
                             : request->measure == EXPORT_ALLOCATED ? (double)site->allocated_bytes
                                                                    : model_site_growth_bytes(request->model, site);
        if (site->area != request->area || bytes < 1)
            continue;
        if (request->is_by_owner) {
            const char *owner = ranking_owner_of_site(model_state(request->model)->walk, request->verdict, site->id);
            write_name(out, owner ? owner : "no known owner");
            fputc(';', out);
        }
        for (size_t frame = site->frame_count; frame-- > 0;) {
            write_name(out, site->frames[frame]);
            fputc(';', out);
        }
        write_name(out, site->class_name);
        fprintf(out, " %.0f\n", bytes);
    }
    free(sites);
    return !ferror(out);
}
