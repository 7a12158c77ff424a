/* Loads the CUDA and NCCL modules on demand: their libraries would add 0.1 s to every start. */
#include <dlfcn.h>
#include <stdio.h>

#include "config.h"
#include "kernels/links.h"

#define CUDA_MODULE PACKAGE "-cuda.so"
#define NCCL_MODULE PACKAGE "-nccl.so"

/* The tools' run path leads to the modules, in the build tree and once installed. */
static void *find(const char *module, const char *symbol)
{
	void *handle = dlopen(module, RTLD_NOW);
	return handle ? dlsym(handle, symbol) : NULL;
}

static const char *why_not_found(const char *module)
{
	static char reason[1000];
	snprintf(reason, sizeof reason, "the %s module does not load: %s", module, dlerror());
	return reason;
}

const char *open_cuda_in_turn(struct backend *backend, failure_handler fail, int turn)
{
	if (!dlopen("libcuda.so.1", RTLD_LAZY))
		return NO_CUDA_DRIVER;
#ifndef HAVE_CUDA
	return "this build has no CUDA back end: configure found no nvcc, or had --without-cuda";
#endif
	const char *(*open_module)(struct backend *, failure_handler, int) =
		find(CUDA_MODULE, "cuda_module_open");
	return open_module ? open_module(backend, fail, turn) : why_not_found("CUDA");
}

const char *open_cuda(struct backend *backend, failure_handler fail)
{
	return open_cuda_in_turn(backend, fail, 0);
}

const unsigned char *cuda_identity(void)
{
	return find(CUDA_MODULE, "cuda_uuid");
}

const char *links_obstacle(void)
{
#ifndef HAVE_NCCL
	return "this build has no NCCL";
#endif
	return find(NCCL_MODULE, "nccl_module_open") ? NULL : why_not_found("NCCL");
}

void open_links(struct links *links, struct link_request request)
{
	void (*open_module)(struct links *, struct link_request) =
		find(NCCL_MODULE, "nccl_module_open");
	if (!open_module)
		request.fail("%s", why_not_found("NCCL"));
	open_module(links, request);
}
