libcommon_a_SOURCES += \
	common/io/archive.c common/io/archive.h \
	common/io/archive_hdf5.c \
	common/io/archive_joined.c \
	common/io/archive_mat.c \
	common/io/archive_meshgrid.c \
	common/io/archive_netcdf.c \
	common/io/archive_npy.c \
	common/io/archive_npz.c \
	common/io/archive_ranks.c \
	common/io/archive_steps.c \
	common/io/archive_unread.c \
	common/io/archive_well.c \
	common/io/archive_xdmf.c \
	common/io/array_read.c \
	common/io/attributes.c common/io/attributes.h \
	common/io/big_endian.c common/io/big_endian.h \
	common/io/checkpoint.c common/io/checkpoint.h common/io/checksum.c common/io/checksum.h \
	common/io/classic.c common/io/classic.h \
	common/io/contents.c common/io/contents.h \
	common/io/dataset.c common/io/dataset.h \
	common/io/delimited.c common/io/delimited.h \
	common/io/elements.c common/io/elements.h \
	common/io/extents.c common/io/extents.h \
	common/io/flow.c common/io/flow.h \
	common/io/flow_boundary.c common/io/flow_boundary.h \
	common/io/flow_format.h \
	common/io/flow_grid.c \
	common/io/flow_halo.c \
	common/io/flow_layout.c common/io/flow_layout.h \
	common/io/flow_names.c \
	common/io/flow_quantities.c \
	common/io/flow_reader.c \
	common/io/flow_times.c \
	common/io/flow_tracer.c \
	common/io/flow_unused.c \
	common/io/flow_values.c \
	common/io/flow_writer.c \
	common/io/fluids.c common/io/fluids.h \
	common/io/folder.c common/io/folder.h \
	common/io/image.c common/io/image.h \
	common/io/hdf5_call.h \
	common/io/hdf5_storage.c common/io/hdf5_storage.h \
	common/io/mat_v5.c common/io/mat_v5.h \
	common/io/numbers.c common/io/numbers.h \
	common/io/modes_reader.c common/io/modes_reader.h \
	common/io/pickle.c common/io/pickle.h \
	common/io/reorder.c common/io/reorder.h \
	common/io/safetensors.c common/io/safetensors.h \
	common/io/table.h \
	common/io/table_reader.c \
	common/io/table_writer.c \
	common/io/tiff_file.c \
	common/io/torch_file.c common/io/torch_file.h \
	common/io/units.c common/io/units.h \
	common/io/well_stats.c common/io/well_stats.h \
	common/io/well_writer.c common/io/well_writer.h \
	common/io/xdmf_item.c common/io/xdmf_item.h \
	common/io/yaml_tree.c common/io/yaml_tree.h

bin_PROGRAMS += bin/rti-export
dist_man_MANS += man/rti-export.1

check_PROGRAMS += tests/flow
tests_flow_LDADD = $(SUITE_LDADD)
TESTS += tests/flow
check_PROGRAMS += tests/layouts
tests_layouts_LDADD = $(SUITE_LDADD)
TESTS += tests/layouts
check_PROGRAMS += tests/storage
tests_storage_LDADD = $(SUITE_LDADD)
TESTS += tests/storage
TESTS += tests/tools/inputs.sh tests/tools/programs.sh
EXTRA_DIST += tests/tools/inputs.sh tests/tools/programs.sh
