# What a job of several ranks needs: MPI and, between GPUs, NCCL. Both are optional.
AC_DEFUN([WALRUS_RANKS], [
AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi],
	[run on one rank only @<:@default: use MPI if found@:>@])])
AC_ARG_WITH([nccl], [AS_HELP_STRING([--with-nccl@<:@=DIR@:>@],
	[link GPUs directly @<:@default: if NCCL is found@:>@])])

have_mpi=no
AS_IF([test "$with_mpi" != no], [PKG_CHECK_MODULES([MPI], [ompi-c], [have_mpi=yes], [:])])
AS_IF([test "$have_mpi" = yes], [AC_DEFINE([HAVE_MPI], [1], [The MPI module is built.])],
	[test "$with_mpi" = yes], [AC_MSG_ERROR([--with-mpi was given, but Open MPI is missing (Debian: libopenmpi-dev); for another MPI, set MPI_CFLAGS and MPI_LIBS])])

have_nccl=no
AS_IF([test -n "$NVCC" && test "$have_mpi" = yes && test "$with_nccl" != no], [
	AS_CASE([$with_nccl], [yes|""], [nccl_home=$cuda_home], [nccl_home=$with_nccl])
	AC_SUBST([NCCL_CPPFLAGS], ["-isystem $nccl_home/include"])
	AC_SUBST([NCCL_LIBS], ["-L$nccl_home/lib -Wl,-rpath,$nccl_home/lib -l:libnccl.so.2"])
	saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
	CPPFLAGS="$CPPFLAGS $NCCL_CPPFLAGS $CUDA_CPPFLAGS" LIBS="$CUDA_LDFLAGS $NCCL_LIBS $LIBS"
	AC_MSG_CHECKING([for NCCL])
	AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <nccl.h>]], [[return ncclSend(0, 0, ncclChar, 0, 0, 0);]])],
		[have_nccl=yes])
	AC_MSG_RESULT([$have_nccl])
	CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS])
AS_IF([test "$have_nccl" = yes], [AC_DEFINE([HAVE_NCCL], [1], [The NCCL module is built.])],
	[test -n "$with_nccl" && test "$with_nccl" != no],
	[AC_MSG_ERROR([--with-nccl was given, but NCCL, CUDA or MPI is missing])])
AM_CONDITIONAL([MPI], [test "$have_mpi" = yes])
AM_CONDITIONAL([NCCL], [test "$have_nccl" = yes])
])
