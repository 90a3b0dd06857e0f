#include "collector/report/printer.h"

#include "collector/ranking.h"
#include "model/model.h"

#include <stdarg.h>
#include <stdlib.h>

enum { FRAMES_IN_A_LINE = 3, MUCH_DIRECT_BYTES = 1024 * 1024 };

void printer_line(const struct printer *printer, enum tone tone, const char *format, ...)
{
    static const char *const colours[] = {[TONE_STRONG] = "\033[1m",
                                          [TONE_GOOD] = "\033[1;32m",
                                          [TONE_CAUTION] = "\033[1;33m",
                                          [TONE_BAD] = "\033[1;31m"};
    char raw[PRINTER_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    text_add(&text, "%s", raw);
    const bool is_coloured = printer->has_colour && tone != TONE_PLAIN;
    fprintf(printer->out, "%s%s%s\n", is_coloured ? colours[tone] : "", line, is_coloured ? "\033[0m" : "");
}

void printer_heading(const struct printer *printer, const char *title)
{
    fputc('\n', printer->out);
    printer_line(printer, TONE_STRONG, "%s", title);
}

void printer_stack(const struct printer *printer, const char *lead, char *const *frames, size_t count)
{
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    names_add_stack(&text, frames, count, FRAMES_IN_A_LINE);
    printer_line(printer, TONE_PLAIN, "%s%s", lead, count > 0 ? line : "no Java frame");
}

void printer_path(const struct printer *printer, const char *lead, char *const *steps, size_t count, size_t marked)
{
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    names_add_path(&text, steps, count, marked);
    printer_line(printer, TONE_PLAIN, "%s%s", lead, line);
}

static void print_holder(const struct printer *printer, const Oomen__Holder *holder)
{
    char line[PRINTER_LINE_BYTES];
    struct text text = text_in(line, sizeof line);
    text_add(&text, "  %8s  %s x %s", text_size((double)holder->bytes).text, text_number((int64_t)holder->objects).text,
             text_safe(holder->class_name).text);
    if (holder->direct_bytes > 0)
        text_add(&text, ", owning %s of direct memory", text_size((double)holder->direct_bytes).text);
    if (holder->classes > 0)
        text_add(&text, ", defining %s", text_count_of((double)holder->classes, "class", "classes").text);
    if (holder->has_retained_bytes)
        text_add(&text, "; clearing the holder frees %s", text_size((double)holder->retained_bytes).text);
    printer_line(printer, TONE_PLAIN, "%s", line);
    printer_path(printer, "            ", holder->steps, holder->n_steps, holder->owner_step);
    if (names_is_other_root(holder))
        printer_path(printer, "            also ", holder->shared_with, holder->n_shared_with, holder->n_shared_with);
}

void printer_holders(const struct printer *printer, const Oomen__Walk *walk, size_t most)
{
    const Oomen__Holder **holders = ranking_holders(walk);
    printer_heading(printer, "Holders, with the owner in [brackets]");
    for (size_t i = 0; holders && holders[i]; i++) {
        const bool owns_much = holders[i]->direct_bytes >= MUCH_DIRECT_BYTES || holders[i]->classes > walk->classes / 2;
        if (i < most || owns_much)
            print_holder(printer, holders[i]);
    }
    free(holders);
}

static struct phrase size_if(protobuf_c_boolean is_known, uint64_t bytes)
{
    return is_known ? text_size((double)bytes) : (struct phrase){"-"};
}

void printer_classes(const struct printer *printer, const Oomen__Census *census, size_t most)
{
    printer_line(printer, TONE_PLAIN, "  %8s %11s %8s %8s  %s", "size", "objects", "headers", "padding", "class");
    for (size_t i = 0; i < census->n_classes && i < most; i++) {
        const Oomen__ClassTotal *total = census->classes[i];
        printer_line(printer, TONE_PLAIN, "  %8s %11s %8s %8s  %s", text_size((double)total->bytes).text,
                     text_number((int64_t)total->objects).text,
                     size_if(total->has_header_bytes, total->header_bytes).text,
                     size_if(total->has_padding_bytes, total->padding_bytes).text, total->name);
    }
    if (census->has_total_bytes) {
        printer_line(printer, TONE_PLAIN, "  %8s %11s %8s %8s  all classes",
                     text_size((double)census->total_bytes).text, "",
                     size_if(census->has_header_bytes, census->header_bytes).text,
                     size_if(census->has_padding_bytes, census->padding_bytes).text);
    }
}
