libcommon_a_SOURCES += common/dns/coefficients.c common/dns/coefficients.h common/dns/ledger.c \
	common/dns/ledger.h
libcommon_a_SOURCES += common/dns/fields.c common/dns/fields.h common/dns/initial.c \
	common/dns/initial.h common/dns/pressure.c common/dns/pressure.h common/dns/simulate.c \
	common/dns/simulate.h common/dns/solver.c common/dns/solver.h common/dns/start.c \
	common/dns/start.h
libcommon_a_SOURCES += common/dns/faces.c common/dns/faces.h common/dns/motion.c common/dns/motion.h \
	common/dns/ripples.c common/dns/ripples.h
libcommon_a_SOURCES += common/dns/coupling.c common/dns/coupling.h common/dns/recorder.c \
	common/dns/recorder.h common/dns/restart.c common/dns/restart.h common/dns/split.c \
	common/dns/split.h
bin_PROGRAMS += bin/rti-gen-ic bin/rti-dns
dist_man_MANS += man/rti-gen-ic.1 man/rti-dns.1

check_LIBRARIES += tests/libstaggered.a
tests_libstaggered_a_SOURCES = tests/staggered.c tests/staggered.h
check_PROGRAMS += tests/initial tests/stencils tests/solver tests/solutions
tests_stencils_LDADD = tests/libstaggered.a $(DEVICE_SUITE_LIBS)
tests_solutions_LDADD = $(tests_stencils_LDADD)
tests_initial_LDADD = tests/libstaggered.a $(SUITE_LDADD)
tests_solver_LDADD = $(tests_stencils_LDADD)
TESTS += tests/initial tests/stencils tests/solver tests/solutions tests/tools/simulate.sh tests/tools/long-runs.sh
EXTRA_DIST += tests/tools/simulate.sh tests/tools/long-runs.sh
