#!/usr/bin/env bash
# Runs a leaking JVM under the agent, then shows the report. Usage: demo/run.sh JAVA_HOME
set -euo pipefail
cd "$(dirname "$0")/.."
out=build/demo
rm -rf $out
mkdir -p $out
"$1/bin/javac" -g -d $out demo/MapTileServer.java

printf '\nThis JVM leaks its 64 MB heap in about 10 seconds.\n\n'
echo "\$ java -agentpath:$PWD/build/liboomen.so=file=$out/demo.trace -Xmx64m -cp $out MapTileServer"
"$1/bin/java" "-agentpath:$PWD/build/liboomen.so=file=$out/demo.trace" -Xmx64m -cp $out MapTileServer 2>&1 || true

printf '\n$ build/oomen report %s\n' $out/demo.trace
build/oomen report $out/demo.trace

cat <<EOF

Next:
  build/oomen report $out/demo.trace --html $out/demo.html   # one page with charts and a flame graph
  build/oomen replay $out/demo.trace                              # watch the memory areas fill
  build/oomen run java -jar your-app.jar                                # record your own program
EOF
