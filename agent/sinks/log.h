/* The agent's lines on the JVM's stderr. */
#ifndef OOMEN_AGENT_SINKS_LOG_H
#define OOMEN_AGENT_SINKS_LOG_H

/* Writes each line of the text behind "[oomen] ", with control characters made harmless. Any thread, but not a signal
 * handler. Drops the text rather than wait for a stderr that nobody reads. */
void log_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
