/* Decides which sites the trace hears of and when, and writes their Names and SiteTotals. Recorder thread only.
 *
 * Totals are cumulative, so writing a site late loses nothing. A site is written when it has moved by more than its
 * sampling error would hide. Stacks that only made garbage once or twice are named within an allowance of bytes. */
#ifndef OOMEN_AGENT_RECORDER_SITE_WRITER_H
#define OOMEN_AGENT_RECORDER_SITE_WRITER_H

#include <stdbool.h>

enum site_scope {
    SITES_CHANGED,
    SITES_EXACT,   /* every change, however small */
    SITES_OPENING, /* every site, as far as a quarter of the segment goes */
};

void site_writer_write(enum site_scope scope, double bytes_per_class);

#endif
