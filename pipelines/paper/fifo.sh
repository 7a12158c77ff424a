#!/usr/bin/env bash
# Runs a tool under a launcher, and brings its output to standard output through a FIFO, since a launcher's own
# relay is slow. The first rank must run on this host.
# Usage: fifo.sh LAUNCHER... TOOL ARGUMENT...
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkfifo "$folder/frames"
cat "$folder/frames" &
exec 3>"$folder/frames" # This lets cat finish even if the tool fails before it opens the FIFO.
"$@" -o "$folder/frames" 3>&-
exec 3>&-
wait $!
