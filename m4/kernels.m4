# What the back ends need: oneDNN, the instruction sets to compile for, and optionally CUDA.
AC_DEFUN([WALRUS_KERNELS], [
AC_CANONICAL_HOST
AM_CONDITIONAL([X86], [test "$host_cpu" = x86_64])
AC_CHECK_HEADER([dnnl.h], [], [AC_MSG_ERROR([oneDNN is missing (Debian: libdnnl-dev)])])
AC_SEARCH_LIBS([dlopen], [dl])

AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda@<:@=DIR@:>@],
	[build the CUDA back end @<:@default: if nvcc is found@:>@])])
AC_ARG_WITH([cudnn], [AS_HELP_STRING([--without-cudnn],
	[do attention on the GPU with cuBLAS alone @<:@default: use cuDNN if found@:>@])])
AC_ARG_VAR([NVCC], [the CUDA compiler])
AC_ARG_VAR([NVCCFLAGS], [its flags; the default targets sm_80, sm_90 and PTX])
: "${NVCCFLAGS=-O3 -gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_90,code=compute_90}"
AS_CASE([$with_cuda],
	[no], [NVCC=],
	[yes|""], [AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:/usr/local/cuda/bin])],
	[AC_PATH_PROG([NVCC], [nvcc], [], [$with_cuda/bin])])
AS_IF([test -z "$NVCC" && test -n "$with_cuda" && test "$with_cuda" != no],
	[AC_MSG_ERROR([--with-cuda was given, but nvcc is missing])])

have_cudnn=no
AS_IF([test -n "$NVCC"], [
	cuda_home=$(dirname "$(dirname "$(readlink -f "$NVCC")")")
	AC_SUBST([CUDA_HOME], [$cuda_home])
	AC_SUBST([CUDA_CPPFLAGS], ["-isystem $cuda_home/include"])
	AC_SUBST([CUDA_LDFLAGS], ["-L$cuda_home/lib64 -Wl,-rpath,$cuda_home/lib64"])
	AC_DEFINE([HAVE_CUDA], [1], [The CUDA module is built.])
	AS_IF([test "$with_cudnn" != no], [
		saved_CPPFLAGS=$CPPFLAGS
		CPPFLAGS="$CPPFLAGS $CUDA_CPPFLAGS"
		AC_CHECK_DECL([CUDNN_BACKEND_OPERATION_SDPA_FWD_DESCRIPTOR], [have_cudnn=yes], [],
			[#include <cudnn.h>])
		CPPFLAGS=$saved_CPPFLAGS])])
AS_IF([test "$have_cudnn" = yes], [AC_DEFINE([HAVE_CUDNN], [1], [cuDNN has fused attention.])],
	[test "$with_cudnn" = yes], [AC_MSG_ERROR([--with-cudnn was given, but no cuDNN with fused attention was found])])
AM_CONDITIONAL([CUDA], [test -n "$NVCC"])
AM_CONDITIONAL([CUDNN], [test "$have_cudnn" = yes])
])
