#include "proto/thread_names.h"

#include <stdatomic.h>
#include <string.h>

enum {
    WORD_MAX_BYTES = 48, /* a longer run of letters is likelier a token than a name */
    PATTERN_MAX_BYTES = 96,
};

/* Each stands between spaces. */
static const char POOL_WORDS[] =
    " acceptor actor admin agent ajp akka and appender apr async attach audit await background batch blocking boss "
    "bounded broker buffer build c cache cached call callback catalina channel check checker checkpoint clean "
    "cleaner cleanup client cluster commit common compaction compiler compute connect connection connector consumer "
    "container context control controller coordinator core cpu cron daemon data db default delay delayed destroy "
    "disk dispatch dispatcher driver elastic endpoint engine epoll event eventloop evictor exec execution executor "
    "expiration expirer factory fetch fetcher file finalizer flush flusher for fork gc global group grpc handler "
    "health heartbeat heartbeater hikari hook housekeeper http https idle index indexer input internal io java jdbc "
    "jetty jfr jmx jndi job join jvm kafka keep keeper kqueue launch lifecycle listener load loader local lock log "
    "logger loop main maintenance management manager message metrics monitor n netty network nio notification of "
    "okhttp output parallel periodic ping pipeline poll poller pool priority process processor producer publisher "
    "qtp quartz query queue reactor read reader reaper receiver recorder reference refresh refresher remote renewer "
    "replica reporter request resolver response rmi rpc runner rx scanner schedule scheduled scheduler scheduling "
    "search selector send sender server service session shared shipper shutdown signal single sink socket source "
    "spark ssl startup stats storage store stream subscriber sweeper sync system task tcp test thread threadpool "
    "threads tick timeout timer tomcat tracker transport udp unblocker unparker update updater util utility vert "
    "vertx virtual vm wait watch watchdog watcher web wheel work worker workers write writer x xnio ";

/* Any other punctuation, such as that of a URL, an address or a query, ends the pattern. */
static const char SEPARATORS[] = "-_.:#$()[] ";

static _Atomic bool are_full;

void thread_names_keep_full(bool keeps_full)
{
    are_full = keeps_full;
}

/* The functions of ctype.h follow the application's locale, and read it from thread-local storage. */
static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

static bool is_upper(char character)
{
    return character >= 'A' && character <= 'Z';
}

static bool is_letter(char character)
{
    return is_upper(character) || (character >= 'a' && character <= 'z') || (uint8_t)character >= 0x80;
}

static size_t span(const char *text, bool (*is_wanted)(char))
{
    size_t length = 0;
    while (is_wanted(text[length]))
        length++;
    return length;
}

static bool is_in_word(char character)
{
    return is_letter(character) || is_digit(character);
}

static bool is_pool_word(const char *letters, size_t length)
{
    char wanted[WORD_MAX_BYTES + 3] = " ";
    for (size_t i = 0; i < length; i++)
        wanted[i + 1] = (char)(is_upper(letters[i]) ? letters[i] - 'A' + 'a' : letters[i]);
    wanted[length + 1] = ' ';
    return strstr(POOL_WORDS, wanted) != NULL;
}

/* True for worker, commonPool and NIOWorker. */
static bool is_made_of_pool_words(const char *letters, size_t length)
{
    for (size_t start = 0, end = 1; start < length; end++) {
        const bool ends_word =
            end == length || (is_upper(letters[end]) &&
                              (!is_upper(letters[end - 1]) || (end + 1 < length && !is_upper(letters[end + 1]))));
        if (ends_word && !is_pool_word(letters + start, end - start))
            return false;
        start = ends_word ? end : start;
    }
    return true;
}

/* A word that is kept has the shape of "exec", "qtp12" or "12". Letters among digits make an identifier. */
static bool is_kept(const char *word, size_t length, bool is_first)
{
    const size_t letters = span(word, is_letter);
    if (letters > WORD_MAX_BYTES || letters + span(word + letters, is_digit) < length)
        return false;
    if (is_made_of_pool_words(word, letters))
        return true;
    const bool is_hexadecimal = strspn(word, "0123456789abcdefABCDEF") == length;
    const bool is_in_address = memchr(word, '@', strcspn(word, " -_")) != NULL;
    return is_first && !is_hexadecimal && !is_in_address;
}

static void add_star(struct name *pattern)
{
    size_t length = pattern->length;
    while (length > 0 && strchr(SEPARATORS, pattern->text[length - 1]))
        length--;
    if (length > 0 && pattern->text[length - 1] == '*')
        pattern->text[pattern->length = length] = '\0';
    else
        name_add(pattern, "*");
}

/* Returns what is left of the name: nothing once it has turned to free text, in which even common words tell tales. */
static const char *take_piece(const char *name, const char *rest, struct name *pattern)
{
    const size_t length = span(rest, is_in_word);
    const bool has_room = pattern->length < PATTERN_MAX_BYTES;
    if (has_room && (length > 0 ? is_kept(rest, length, rest == name) : strchr(SEPARATORS, *rest) != NULL)) {
        name_add_raw(pattern, (struct raw_text){rest, length > 0 ? length : 1});
        return rest + (length > 0 ? length : 1);
    }
    add_star(pattern);
    return has_room && length > 0 && !memchr(name, ' ', (size_t)(rest - name)) ? rest + length : "";
}

void thread_name_screen(struct name *name)
{
    if (are_full)
        return;
    struct name pattern;
    name_clear(&pattern);
    for (const char *rest = name->text; *rest;)
        rest = take_piece(name->text, rest, &pattern);
    name_fold_digits(&pattern);
    *name = pattern;
}
