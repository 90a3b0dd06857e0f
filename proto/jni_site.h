/* The class of a native Site whose memory the JVM itself took, for a JNI function that the application called. */
#ifndef OOMEN_PROTO_JNI_SITE_H
#define OOMEN_PROTO_JNI_SITE_H

#define JNI_SITE_CLASS "JNI calls"

#endif
