/* How much a Jvm record says of labels and of launched JVMs. The agent writes no more, and readers use no more. */
#ifndef OOMEN_PROTO_IDENTITY_LIMITS_H
#define OOMEN_PROTO_IDENTITY_LIMITS_H

/* The sizes count a terminator, and fit the longest label name and pod name in Kubernetes. All of it together fits a
 * record of the smallest trace. */
enum { LABELS_MAX = 8, LABEL_KEY_BYTES = 64, LABEL_VALUE_BYTES = 256, LAUNCHED_MAX = 8 };

#endif
