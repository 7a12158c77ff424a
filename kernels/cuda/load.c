/* Loads the CUDA module on demand: its libraries would add 0.1 s to every start. */
#include <dlfcn.h>
#include <stdio.h>

#include "config.h"
#include "kernels/backend.h"

const char *open_cuda(struct backend *backend, failure_handler fail)
{
	static char reason[1000];
	if (!dlopen("libcuda.so.1", RTLD_LAZY))
		return NO_CUDA_DRIVER;
#ifndef HAVE_CUDA
	return "this build has no CUDA back end: configure found no nvcc, or had --without-cuda";
#endif
	/* The tools' run path leads to it, in the build tree and once installed. */
	void *module = dlopen(PACKAGE "-cuda.so", RTLD_NOW);
	const char *(*open_module)(struct backend *, failure_handler) =
		module ? dlsym(module, "cuda_module_open") : NULL;
	if (open_module)
		return open_module(backend, fail);
	snprintf(reason, sizeof reason, "the CUDA module does not load: %s", dlerror());
	return reason;
}
