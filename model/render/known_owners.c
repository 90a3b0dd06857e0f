#include "model/render/known_owners.h"

#include "model/render/names.h"

enum { FIELDS_OF_ONE_OWNER = 4 };

/* The first row that matches wins, so a special case comes before the general one. A name matches at its end, so that
 * shaded copies do too; one that any program might use has enough of its package to tell it apart. */
static const struct {
    const char *fields[FIELDS_OF_ONE_OWNER];
    const char *advice;
} KNOWN[] = {
    {{"ScheduledThreadPoolExecutor$DelayedWorkQueue.queue"},
     "Cancelled tasks stay in a scheduled executor until they are due: call setRemoveOnCancelPolicy(true), and cancel "
     "what is no longer needed."},
    {{"ThreadPoolExecutor.workQueue"},
     "Tasks arrive faster than the executor runs them: give it a bounded queue and a rejection policy, or more "
     "threads."},
    {{"TimerThread.queue", "java.util.Timer.queue"},
     "Cancelled TimerTasks stay queued until they are due: call Timer.purge(), or use a scheduled executor with "
     "setRemoveOnCancelPolicy(true)."},
    {{"java.io.DeleteOnExitHook.files"},
     "File.deleteOnExit() keeps every path until the JVM exits: delete temporary files yourself instead."},
    {{"ApplicationShutdownHooks.hooks"},
     "Shutdown hooks are kept until the JVM exits: register one for the whole program, or call "
     "Runtime.removeShutdownHook()."},
    {{"Finalizer.unfinalized"},
     "Objects wait for finalize() faster than it runs: close them explicitly, and replace finalize() with a Cleaner."},
    {{"DriverManager.registeredDrivers"},
     "Call DriverManager.deregisterDriver() when the application stops, or put the JDBC driver on the server's own "
     "class path."},
    {{"ObjectOutputStream.handles"},
     "An ObjectOutputStream remembers every object that it has written: call reset() after each message."},
    {{"SSLSessionContextImpl.sessionCache"}, "Lower the TLS session cache with -Djavax.net.ssl.sessionCacheSize."},
    {{"JceSecurity.verificationResults"}, "Each new security Provider is remembered: create one, and reuse it."},
    {{"catalina.session.ManagerBase.sessions"},
     "Lower the session timeout (session-timeout in web.xml) or set maxActiveSessions on the Manager, and create no "
     "session for requests that need none."},
    {{"webresources.Cache.resourceCache"},
     "Lower cacheMaxSize on the context's Resources, or set cachingAllowed to false."},
    {{"JspRuntimeContext.jsps"}, "Set maxLoadedJsps or jspIdleTimeout on Jasper's servlet."},
    {{"DefaultSessionCache._sessions"},
     "Lower the session timeout, or set an evictionPolicy on Jetty's session cache."},
    {{"HttpDestination.exchanges"},
     "Requests are queued faster than they are sent: lower HttpClient's maxRequestsQueuedPerDestination, and set a "
     "timeout on each."},
    {{"ChannelOutboundBuffer.flushedEntry"},
     "The peer reads more slowly than this side writes: write only while Channel.isWritable(), and set a "
     "WriteBufferWaterMark."},
    {{"ChannelOutboundBuffer.unflushedEntry"},
     "Messages are written and never flushed: call flush() or writeAndFlush()."},
    {{"buffer.PoolChunk.memory"},
     "Release each ByteBuf when it is done with. -Dio.netty.leakDetection.level=paranoid shows where one is not."},
    {{"SingleThreadEventExecutor.taskQueue"},
     "Tasks arrive faster than the event loop runs them: do not block it, and bound its queue with "
     "-Dio.netty.eventLoop.maxPendingTasks."},
    {{"HashedWheelTimer.wheel"},
     "Cancel each Timeout that is no longer needed, and give the HashedWheelTimer a maxPendingTimeouts."},
    {{"spark.storage.memory.MemoryStore.entries"},
     "These are Spark's cached and broadcast blocks: unpersist() what is done with, or lower spark.memory.fraction."},
    {{"spark.util.io.ChunkedByteBuffer.chunks"},
     "Spark is gathering serialized blocks in one JVM: collect or broadcast less "
     "(spark.sql.autoBroadcastJoinThreshold, spark.driver.maxResultSize)."},
    {{"InMemoryStore$InstanceList.data"},
     "This is the history behind Spark's UI: lower spark.ui.retainedJobs, spark.ui.retainedStages, "
     "spark.ui.retainedTasks and spark.sql.ui.retainedExecutions."},
    {{"RecordAccumulator.topicInfoMap"},
     "Records are produced faster than Kafka takes them: lower the producer's buffer.memory, and share one producer."},
    {{"kafka.common.metrics.Metrics.sensors"},
     "Each Kafka client keeps its sensors until it is closed: close() clients, and share them."},
    {{"ProducerStateManager.producers"},
     "The broker remembers every idempotent producer: reuse producers, or lower producer.id.expiration.ms."},
    {{"DataTree.dataWatches", "DataTree.childWatches", "watch.WatchManager.watchTable", "WatchManager.watch2Paths"},
     "A watch stays until it fires or its session ends: find the client with the wchc command, and have it call "
     "removeWatches() or stop watching paths that never change."},
    {{"zookeeper.server.DataTree.nodes"},
     "ZooKeeper holds every znode in memory: delete old ones, or create them as ephemeral, container or TTL nodes."},
    {{"StatefulPersistenceContext.entitiesByKey", "StatefulPersistenceContext.entityEntryContext"},
     "A Hibernate session keeps every entity that it has seen: flush() and clear() it in batches, or use a "
     "StatelessSession."},
    {{"QueryPlanCache.queryPlanCache"},
     "Lower hibernate.query.plan_cache_max_size, use bind parameters, and set "
     "hibernate.query.in_clause_parameter_padding."},
    {{"SerializerCache._sharedMap"},
     "Jackson keeps a serializer for each type that it has met: do not make new types for each call, or call "
     "flushCachedSerializers()."},
    {{"DeserializerCache._cachedDeserializers"},
     "Jackson keeps a deserializer for each type that it has met: do not make new types for each call, and share one "
     "ObjectMapper."},
    {{"MeterRegistry.meterMap"},
     "A tag takes ever new values: leave ids and URLs out of tags, or cap them with "
     "MeterFilter.maximumAllowableTags()."},
    {{"LoggerContext.loggerRegistry"},
     "Log4j keeps a logger for each name: name loggers after classes, and put ids in the ThreadContext."},
    {{"RoutingAppender.createdAppenders"}, "Give the RoutingAppender an IdlePurgePolicy."},
    {{"LoggerContext.loggerCache", "logback.classic.Logger.childrenList"},
     "Logback keeps a logger for each name: name loggers after classes, and put ids in the MDC."},
    {{"AbstractComponentTracker.liveMap"}, "Set a timeout and a maxAppenderCount on Logback's SiftingAppender."},
    {{"GroovyClassLoader.classCache"},
     "Compile each Groovy script once and reuse its class, or call clearCache() on the loader."},
    {{"PgResultSet.rows"},
     "PostgreSQL's driver reads a whole result at once: turn autocommit off and call setFetchSize()."},
    {{"ResultsetRowsStatic.rows"},
     "MySQL's driver reads a whole result at once: set useCursorFetch=true and call setFetchSize()."},
    {{"mysql.cj.jdbc.ConnectionImpl.openStatements"},
     "Close each Statement: MySQL's driver keeps the open ones until their connection closes."},
};

/* Direct memory is owned by what lies at the end of the path, whichever list that is on. */
static bool matches(const Oomen__Suspect *suspect, const char *field)
{
    const size_t owner = names_owner_step(suspect);
    for (size_t i = owner > 0 ? owner - 1 : 0; i < suspect->n_holder; i++) {
        if ((i <= owner + 1 || suspect->owner->direct_bytes > suspect->owner->bytes) &&
            names_field_is(suspect->holder[i], field)) {
            return true;
        }
    }
    return names_field_is(suspect->owner->field, field);
}

const char *known_owners_advice(const Oomen__Suspect *suspect)
{
    for (size_t row = 0; suspect->owner && row < sizeof KNOWN / sizeof *KNOWN; row++) {
        for (size_t i = 0; i < FIELDS_OF_ONE_OWNER && KNOWN[row].fields[i]; i++) {
            if (matches(suspect, KNOWN[row].fields[i])) {
                return KNOWN[row].advice;
            }
        }
    }
    return NULL;
}
