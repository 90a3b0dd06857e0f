/* Marks the end of a run that ends by itself, so that a trace without the mark is known to have been cut off.
 * JVMTI tells only of an orderly end; the JVM's other ways out are seen as it calls exit, _exit and abort. */
#ifndef OOMEN_AGENT_PROBES_ENDINGS_H
#define OOMEN_AGENT_PROBES_ENDINGS_H

/* At load. */
void endings_watch(void);

/* From VMDeath. The second leaves the mark, and a last record of the threads, until the process exits. */
void endings_note_death(void);
void endings_put_off_death(void);

#endif
