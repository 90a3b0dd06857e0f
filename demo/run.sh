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

Next, see it as one page with charts, watch the areas fill, or record your own program:
  build/oomen report $out/demo.trace --html $out/demo.html
  build/oomen replay $out/demo.trace
  build/oomen run java -jar your-app.jar
EOF
