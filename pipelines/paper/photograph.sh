#!/usr/bin/env bash
# Passes a simulated plane through simulated instruments: a camera and rti-plif for c, noise for u and w.
# Usage: photograph.sh PLANE STRIDE SEED OUTPUT
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

rti-slice --quiet --frames "::$2" -o "$work/plane.nc" "$1"
rti-plif --quiet --render "$work/camera" --magnify 2 --seed "$3" "$work/plane.nc"
rti-plif --quiet --background "$work/camera/background.tif" --fill "$work/camera/fill.tif" \
	--weak-fill "$work/camera/weak-fill.tif" --grid "$work/camera/grid.tif" "$work/camera/frames.tif" |
	rti-downsample --quiet --factor 2 -o "$work/c.nc"
rti-piv --quiet --imitate --seed "$3" --outliers replace -o "$work/velocity.nc" "$work/plane.nc"
rti-import --quiet --fill --boundary open,wall --velocity "$work/velocity.nc" -o "$4" "$work/c.nc"
