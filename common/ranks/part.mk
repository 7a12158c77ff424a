libcommon_a_SOURCES += \
	common/ranks/collectives.c common/ranks/collectives.h \
	common/ranks/messenger.h \
	common/ranks/processors.c common/ranks/processors.h \
	common/ranks/ranks.c common/ranks/ranks.h \
	common/ranks/stop.c common/ranks/stop.h

if MPI
module_PROGRAMS += lib/walrus-rti/walrus-rti-mpi.so
lib_walrus_rti_walrus_rti_mpi_so_SOURCES = common/ranks/mpi.c
lib_walrus_rti_walrus_rti_mpi_so_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS) -fPIC
lib_walrus_rti_walrus_rti_mpi_so_LDFLAGS = -shared -Wl,--as-needed
lib_walrus_rti_walrus_rti_mpi_so_LDADD = $(MPI_LIBS)
endif

check_PROGRAMS += tests/ranked
tests_ranked_LDADD = liblanes.a $(LDADD)
TESTS += tests/tools/ranks.sh
EXTRA_DIST += tests/tools/ranks.sh
