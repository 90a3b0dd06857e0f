#include "collector/report/report.h"

bool report_html(FILE *out, struct recording *recording, const struct model *model)
{
    fputs("<!doctype html><plaintext>", out);
    return report_text(out, recording, model, false);
}
