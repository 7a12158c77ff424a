#!/usr/bin/env bash
# demo-report.sh FOLDER: prints the demo's page, from the tables and beside the figures in the folder.
set -euo pipefail
cd "$1"

# compare TABLE COLUMN FROM: the last values, and the emulator's largest error from that time on.
compare() {
	awk -F, -v name="$2" -v from="$3" '
		FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
		NR == FNR { truth[FNR] = $column[name]; next }
		{ last = $column[name]; error = 100 * (last / truth[FNR] - 1) }
		(from == "" || $column["time"] >= from - 1e-9) && error ^ 2 > worst ^ 2 { worst = error }
		END { printf "<td>%.3g<td>%.3g<td>%+.1f%%", truth[FNR], last, worst }
	' <(defined "simulation-$1.csv" "$2") <(defined "emulator-$1.csv" "$2")
}

# The header, and the rows in which a column is not zero.
defined() {
	awk -F, -v name="$2" 'NR == 1 { for (i = 1; i <= NF; i++) if ($i == name) at = i } NR == 1 || $at + 0' "$1"
}

slices=(test/*.nc)
cat <<END
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>walrus-rti demo: simulation and emulator</title>
<style>
body { font: 17px/1.5 system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em; }
img { max-width: 100%; }
table { border-collapse: collapse; }
td, th { padding: .3em .9em; border-bottom: 1px solid #ccc; text-align: right; }
th:first-child { text-align: left; font-weight: normal; }
</style>

<h1>Rayleigh-Taylor mixing: simulation and emulator</h1>
<p>Heavy fluid (c = 1) lies on light fluid, and the two fall through each other. The <b>simulation</b>
solves the equations of motion in 3D. The <b>emulator</b> is a tiny Walrus network, trained here on
vertical slices of other runs. It is shown the first two frames of a slice that it has never seen, and
predicts all the rest from its own output.

<h2>The numbers</h2>
<table>
<tr><th>Mean of ${#slices[@]} test slices<th>Simulation<th>Emulator<th>Largest error
<tr><th>Growth coefficient α, fitted from 2.1 to 3 s$(compare fit alpha '')
<tr><th>Width h at 3 s, in m; error from 1.2 s on$(compare growth h 1.2)
<tr><th>Kinetic energy at 3 s, in m³/s²; error from 2.1 s on$(compare energy ke 2.1)
</table>
<p>The mixed layer's width grows in the end as h = 2αAg(t − t₀)², where Ag, here 1 m/s², is the
buoyancy that drives it. So α says how fast the fluids mix, whatever the size of the tank. Simulations
that start from short waves, as this one does, give about 0.02. Laboratory tanks give about 0.07.
<p><b>What this does not show.</b> This emulator's loss had profile terms, which taught it the mean
growth of its training runs. Its α shows that it has learned this flow. It is no independent
measurement, and a model this small does not carry over to flows of another kind.

<h2>One slice</h2>
<p>The flow is chaotic, and a slice hides what moves in and out of it, so the plumes soon differ in
detail. What should agree is their size, and how far they reach.
<p><img src="snapshots.png" alt="Concentration at five times: the simulation above, the emulator below">
<p><img src="animation.gif" alt="The same slice in motion: the simulation left, the emulator right">

<h2>Growth</h2>
<p>α(t) is the coefficient that h has at each moment. Its early peak comes from diffusion and the first
exponential growth, and is not the α above, which is fitted over the shaded time.
<p><img src="growth.svg" alt="The width h and the growth coefficient against time">

<h2>Energy</h2>
<p>Falling heavy fluid releases potential energy, and part of it becomes motion. The kinetic energy
counts only the two velocities that lie in a slice.
<p><img src="energy.svg" alt="Kinetic and released potential energy against time">
</html>
END
