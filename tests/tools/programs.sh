#!/usr/bin/env bash
# What other programs save is read whole and rightly, or refused by name with advice that works.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

FILES=$FLOWS/programs CLEAN=$FLOWS/2d/clean.nc

# same "VARIABLE..." FRAMES ARGUMENT...: the import has those variables of the clean flow's frames.
same() {
	rti-import -o read.nc "${@:3}" 2>notes
	rti-slice --quiet --frames "$2" -o wanted.nc "$CLEAN"
	for variable in $1; do
		paste <(values "$variable" read.nc) <(values "$variable" wanted.nc) |
			awk '($1 - $2) ^ 2 > 1e-10 || NF != 2 { exit 1 } END { exit !NR }' ||
			die "$variable differs in ${*:3}"
	done
}

test_storage_that_was_never_written_is_no_data() {
	refuses 1 "frame 6 of c was never written" rti-import "$FILES/unwritten_chunks.h5"
	same "c time" 0:5 --frames 0:5 "$FILES/unwritten_chunks.h5"
	refuses 1 "frame 3 of c was never written" rti-import "$FILES/unwritten_zeros.h5"
	refuses 1 "frame 3 of c was never written" rti-slice --crop-z 0:5 "$FILES/unwritten_zeros.h5"
	rti-slice -o half.nc "$FILES/unwritten_half.h5"
	equal "$(values c half.nc | grep -c NaN)" 384
	refuses 1 "frame 2 of c was never written" rti-import "$FILES/killed/run.h5"
	same c 0:1 --frames 0:1 "$FILES/killed/run.h5"
	refuses 1 "frame 2 of u was never written" rti-import "$FILES/unwritten_velocity.h5"
	same u 0:1 --frames 0:1 "$FILES/unwritten_velocity.h5"
	grep -q "leaving out w, which was never written" notes
}

test_a_virtual_file_needs_all_its_parts() {
	cp -r "$FILES/virtual" .
	same "c time" 0: virtual/snap_s1.h5
	head -c 3000 "$FILES/virtual/snap_s1/snap_s1_p1.h5" >virtual/snap_s1/snap_s1_p1.h5
	refuses 1 "snap_s1/snap_s1_p1.h5, which is missing or damaged" rti-import virtual/snap_s1.h5
	rm virtual/snap_s1/snap_s1_p1.h5
	refuses 1 "snap_s1/snap_s1_p1.h5, which is missing or damaged" rti-import virtual/snap_s1.h5
}

test_the_files_of_dedaluss_processes_are_joined() {
	same "c x z time" 0: "$FILES/dedalus_parts"
	mkdir -p snapshots && cp -r "$FILES/dedalus_parts" snapshots/snap_s1
	same c 0: snapshots
	refuses 1 "is the file of one process" rti-import "$FILES/dedalus_parts/snap_s1_p1.h5"
	rti-slice --crop-z 10:20 -o joined.nc "$FILES/dedalus_parts"
	rti-slice --crop-z 10:20 -o wanted.nc "$CLEAN"
	all_near "$(values c joined.nc)" "$(values c wanted.nc)" 1e-6 1e-9
}

test_a_derivative_is_no_velocity() {
	same "u w" 0: "$FILES/dedalus_uz_and_w.h5"
	grep -q "leaving out tasks/uz" notes
	refuses 1 "it has no w" rti-energy --atwood 0.05 --gravity 9.81 "$FILES/dedalus_uz.h5"
}

test_a_group_for_each_frame() {
	same "c u w x z time" 0:3 "$FILES/pluto"
	same "c u w time" 0:3 --axes y,x --cell-size 0.015 --up y --frame-interval 0.2 "$FILES/pluto"
	same "c time" 0:2 "$FILES/steps.h5"
	refuses 1 "missing between it and step_4" rti-import --frame-interval 0.2 "$FILES/steps_with_a_gap.h5"
}

test_matlab_and_numpy_archives() {
	same "c x z time" 0: "$FILES/v7.mat"
	same "c u w x z time" 0: "$FILES/meshgrid.mat"
	same "c u w x z time" 0: "$FILES/deflated.npz"
	same "c time" 0:2 "$FILES/stored.npz"
	same "c x z time" 0:1 --variables c=b/c "$FILES/two_runs.mat"
	grep -q "leaving out u, an array of cells" notes
	for file in meshgrid.mat deflated.npz; do
		near "$(rti-alpha --summary <"$FILES/$file" | column alpha)" 0.03 1e-6
		head -c -9 "$FILES/$file" >$file
		refuses 1 "$file: truncated" rti-import $file
	done
	cp "$FILES/deflated.npz" .
	printf x | dd of=deflated.npz bs=1 seek=5000 conv=notrunc status=none
	refuses 1 "cannot read c" rti-import deflated.npz
}

# The records of a stream serve as raw binary: a time, and then c, u and w, all big-endian.
raw_item() {
	local record=$((8 + 3 * 3072))
	echo "<DataItem Format='Binary' Endian='Big' Dimensions='32 1 24'" \
		"Seek='$(($(stat -c %s raw.bin) - (8 - $1) * record + 8 + $2 * 3072))'> raw.bin </DataItem>"
}

# CaNS writes one file, with a list of times, lists of coordinates, and vectors joined from scalars.
write_as_cans() {
	rti-slice --quiet "$CLEAN" >raw.bin
	echo "<?xml version='1.0'?><!DOCTYPE Xdmf SYSTEM 'Xdmf.dtd' []><Xdmf><Domain>
		<Topology TopologyType='3DRectMesh' Dimensions='32 1 24'/><Geometry GeometryType='VXVYVZ'>
		<DataItem>$(values x "$CLEAN")</DataItem><DataItem>0</DataItem><DataItem>$(values z "$CLEAN")</DataItem>
		</Geometry><Grid GridType='Collection' CollectionType='Temporal'>
		<Time TimeType='List'><DataItem Dimensions='3'>0 2.0E-01 4.0E-01</DataItem></Time>"
	for frame in 0 1 2; do
		echo "<Grid><Topology Reference='/Xdmf/Domain/Topology[1]'/><Geometry Reference='/Xdmf/Domain/Geometry[1]'/>
			<Attribute Name='Scalar_001' Center='Node'>$(raw_item $frame 0)</Attribute>
			<Attribute Name='Pressure_P'><DataItem Format='Binary'>deleted.bin</DataItem></Attribute>
			<Attribute Name='Velocity' AttributeType='Vector'><DataItem ItemType='Function' Function='JOIN(\$0, \$1, \$2)'>
			$(raw_item $frame 1) $(raw_item $frame 1) $(raw_item $frame 2)</DataItem></Attribute></Grid>"
	done
	echo "</Grid></Domain></Xdmf>"
}

test_xdmf_as_cans_writes_it() {
	write_as_cans >run.xmf
	same "c u w x z time" 0:2 run.xmf
	grep -q "leaving out Pressure_P" notes
	sed 's/$/\r/' run.xmf | iconv -t UTF-16 >windows.xmf
	same "c w" 0:2 windows.xmf
	refuses 1 "deleted.bin, which is missing" rti-import --variables c=Pressure_P --pure 0:1 run.xmf
	sed 's/3DRectMesh/3DSMesh/' run.xmf >curved.xmf
	refuses 1 "'3DSMesh', which is not read" rti-import curved.xmf
	sed 's/Temporal/Spatial/' run.xmf >blocks.xmf
	refuses 1 "several blocks" rti-import blocks.xmf
	head -c 6144 raw.bin >doubles.bin
	echo "<Xdmf><Domain><Grid><Topology Type='2DCoRectMesh' Dimensions='32 24'/><Attribute Name='c'>
		<DataItem Format='Binary' Precision='4' Seek='0'>doubles.bin</DataItem></Attribute></Grid></Domain></Xdmf>" >floats.xmf
	refuses 1 "is its Precision right" rti-import floats.xmf
	head -n 9 run.xmf >cut.xmf
	refuses 1 "cut.xmf: truncated" rti-import cut.xmf
}

# Xcompact3d writes a file for each frame, without its time. The origin and spacing run z, y, x.
test_xdmf_as_xcompact3d_writes_it() {
	mkdir data && cd data
	rti-slice --quiet "$CLEAN" >raw.bin
	for frame in 0 1 2 3; do
		echo "<Xdmf><Domain><Grid><Topology TopologyType='3DCoRectMesh' Dimensions=' 1 32 24'/>
			<Geometry Type='ORIGIN_DXDYDZ'><DataItem>9 1.0075 0.01</DataItem><DataItem>1. 0.015 0.02</DataItem></Geometry>
			<Attribute Name='phi01'>$(raw_item $frame 0)</Attribute></Grid></Domain></Xdmf>" >snapshot-$frame.xdmf
	done
	cd ..
	refuses 1 "give --frame-interval" rti-import data
	same "c time" 0:3 --frame-interval 0.2 data
	all_near "$(values x read.nc | head -n 2 && values z read.nc | head -n 2)" $'0.01\n0.03\n1.0075\n1.0225' 1e-9
	rm data/snapshot-2.xdmf
	refuses 1 "missing" rti-import --frame-interval 0.2 data
}

test_xdmf_of_hdf5_on_cells() {
	cp "$FILES/steps.h5" .
	echo "<Xdmf><Domain><Grid GridType='Collection' CollectionType='Temporal'>" >run.xdmf
	for frame in 0 1 2; do
		echo "<Grid><Time Value='0.$((2 * frame))'/><Topology Type='2DCoRectMesh' Dimensions='33 25'/>
			<Geometry Type='ORIGIN_DXDY'><DataItem>0 0</DataItem><DataItem>0.015 0.015</DataItem></Geometry>
			<Attribute Name='c' Center='Cell'><DataItem Format='HDF'>steps.h5:/step_$((5 * frame))/c</DataItem></Attribute></Grid>"
	done >>run.xdmf
	echo "</Grid></Domain></Xdmf>" >>run.xdmf
	same "c x z time" 0:2 run.xdmf
}

test_unread_formats_are_named() {
	mkdir folder
	printf '# vtk DataFile Version 3.0\n' >folder/a.vtk
	printf '<?xml version="1.0"?>\n<VTKFile type="ImageData">' >a.vti
	head -c 6144 /dev/zero >raw.dat
	refuses 1 "a.vtk: is a VTK file" rti-import folder
	refuses 1 "pyvista" rti-alpha a.vti
	refuses 1 "raw binary" rti-import raw.dat
	refuses 1 "Athena++" rti-import "$FILES/rt.out1.00003.athdf"
	refuses 1 "FLASH" rti-import "$FILES/rt_hdf5_plt_cnt_0003"
	HDF5_PLUGIN_PATH=$PWD refuses 1 "needs the LZF filter" rti-import "$FILES/lzf.h5"
	HDF5_USE_FILE_LOCKING=TRUE refuses 1 HDF5_USE_FILE_LOCKING flock "$FILES/steps.h5" rti-import "$FILES/steps.h5"
}

test_halo_cells_and_endpoints_are_left_out() {
	same "c x z" 0: "$FILES/halo.nc"
	grep -q "3 halo cells at each end of z" notes
	near "$(rti-alpha --summary "$FILES/halo.nc" | column alpha)" 0.03 1e-6
	rti-slice --boundary open -o kept.nc "$FILES/halo.nc"
	equal "$(values x kept.nc | wc -l)" 30
	rti-spectra "$FILES/endpoint.nc" >table.csv
	near "$(column k table.csv | sed -n 2p)" 34.906585 1e-6
	near "$(column c table.csv | sed -n 1p)" 0 0 1e-12
}

# bare [OPTION]... FLOW: a slice of it without our marks or its boundaries, as bare.nc.
bare() {
	rti-slice -o slice.nc "$@"
	ncdump -p 9,17 slice.nc | sed '/:boundary/d; /:flow_format/d' | ncgen -o bare.nc
}

# wave COLUMNS FIRST_X FORMULA: wave.nc, whose c is a ramp in z plus a function of the column i.
wave() {
	awk -v n="$1" -v first="$2" 'BEGIN { pi = atan2(0, -1)
		print "netcdf wave { dimensions: z = 8; x = " n "; variables: double z(z), x(x); float c(z, x);"
		printf "data: z = 0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5; x = %g", first
		for (i = 1; i < n; i++) printf ", %g", first + i
		for (k = 0; k < 8 * n; k++) { i = k % n; printf "%s %.7f", k ? "," : "; c =", int(k / n) / 8 + 0.1 * ('"$3"') }
		print "; }" }' | ncgen -o wave.nc
	rti-slice -o read.nc wave.nc 2>notes
	echo "$(values x read.nc | wc -l) $(values z read.nc | wc -l) $(grep -o 'x [a-z]*, z' notes)"
}

test_only_copies_are_trimmed() {
	equal "$(wave 48 0 'cos(pi * (i + 0.5) / 24)')" "48 8 x periodic, z"
	equal "$(wave 49 0 'cos(pi * i / 24)')" "48 8 x periodic, z"
	equal "$(wave 48 0.5 'sin(pi * (i + 0.5) / 8)')" "48 8 x periodic, z"
	equal "$(wave 44 0.5 'sin(pi * (i + 0.5) / 4)')" "44 8 x open, z"
	equal "$(wave 44 -1.5 'sin(pi * i / 20) + cos(pi * i / 4)')" "40 8 x periodic, z"
}

test_sides_are_periodic_only_where_they_are_seen_to_join() {
	rti-gen-ic --quiet --grid 128x48 --size 1x0.375 | rti-dns --quiet --device cpu --until 1.2 --every 0.3 -o run.nc
	for crop in 0:63 0:99 10:90 21:127 33:101 50:127; do
		bare --frames 1 --crop-x $crop run.nc
		refuses 0 "taking x open" rti-spectra bare.nc
	done
	bare --frames 4 run.nc
	refuses 0 "taking x periodic" rti-spectra bare.nc
}

test_what_is_left_out_is_named() {
	ncdump -p 9,17 "$CLEAN" | sed 's/\bu\b/u1/; s/\bw\b/u2/' | ncgen -o run.nc
	refuses 0 "no velocities found; leaving out u1, u2 (--variables u=NAME,w=NAME" rti-import run.nc
	same "u w" 0: --variables u=u1,w=u2 run.nc
	mkdir folder
	cp "$CLEAN" folder
	ncdump "$FLOWS/2d/c_only.nc" | sed 's/\bc\b/pressure/' | ncgen -o folder/other.nc
	refuses 0 "nothing is read from other.nc" rti-alpha folder
}

test_files_that_differ_in_physics_are_not_joined() {
	rti-slice --quiet --frames 0:3 -o a.nc "$CLEAN"
	rti-slice --quiet --frames 3: --gravity 39 -o b.nc "$CLEAN"
	refuses 1 "b.nc: its gravity is 39, but that of a.nc is 9.81" rti-import --repeats first a.nc b.nc
	same "c time" 0: --repeats first --gravity 9.81 a.nc b.nc
}

test_a_density_is_preferred_to_a_mass_fraction() {
	ncdump -p 9,17 "$FLOWS/2d/density_no_atwood.nc" | sed 's/\bu\b/mass_fraction/; /mass_fraction:/d' | ncgen -o run.nc
	rti-slice --quiet -o read.nc run.nc
	all_near "$(values c read.nc | sed -n 300,400p)" "$(values c "$CLEAN" | sed -n 300,400p)" 0 1e-5
}

test_all_the_missing_flags_are_named_at_once() {
	local message
	message=$(rti-alpha "$FLOWS/2d/c_fortran.npy" 2>&1 >/dev/null) || true
	equal "$(options_in <<<"$message" | xargs)" "--atwood --axes --cell-size --channels --frame-interval --gravity --up"
}

test_the_advice_for_uneven_times_works() {
	refuses 1 "--repeats first" rti-dmd --field c "$FILES/near.nc"
	rti-dmd --field c --repeats first "$FILES/near.nc"
	refuses 1 "--frame-interval 0.03329" rti-dmd --field c "$FILES/rounded.nc"
	rti-dmd --field c --frame-interval 0.03329 "$FILES/rounded.nc"
	refuses 1 "rti-import --every" rti-dmd --field c "$FLOWS/2d/time_uneven.nc"
}

test_a_decomposition_that_explains_nothing_is_pointed_out() {
	refuses 0 "--delays 1" rti-dmd --field u "$FILES/standing.nc"
	near "$(rti-dmd --field u --delays 1 "$FILES/standing.nc" 2>notes | column frequency)" 1.5 1e-6
	[[ ! -s notes ]]
}

run_tests
