# Put the .tar.gz from `./build.sh package` and app.jar beside this file. Any base image with glibc will do.
FROM eclipse-temurin:21-jre
ADD oomen-*-linux-x86_64.tar.gz /opt/
RUN mv /opt/oomen-* /opt/oomen
COPY app.jar /app.jar

# Mount a volume here, so that the trace outlives the container.
VOLUME /traces
ENTRYPOINT ["java", "-agentpath:/opt/oomen/lib/oomen/liboomen.so=file=/traces/app.trace", "-jar", "/app.jar"]
