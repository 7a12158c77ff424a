/* cuDNN accepts our attention graphs, and compiles them, for GPUs that it is only told about. */
#include <dlfcn.h>
#include <string.h>

#include "base/error.h"
#include "kernels/cuda/fused_plans.h"
#include "tests/suite.h"

failure_handler cuda_fail = fail;

static struct fused_target described(int capability, int shared_bytes)
{
	/* cuDNN's compiler wants a driver's library, though not a working one. */
	ck_assert_ptr_nonnull(dlopen(CUDA_HOME "/lib64/stubs/libcuda.so", RTLD_NOW));
	const char *json = format_text(
		"{\"deviceVer\":%d,\"multiProcessorCount\":108,\"warpSize\":32,"
		"\"maxSharedMemoryPerBlock\":49152,\"maxSharedMemoryPerBlockOptin\":%d,"
		"\"reservedSharedMemoryPerBlock\":1024,\"maxRegistersPerSM\":65536,"
		"\"maxCtasPerSM\":32,"
		"\"maxThreadsPerBlock\":1024,\"maxThreadsPerSM\":2048,\"regsPerBlock\":65536,"
		"\"totalGlobalMem\":80000000000,\"smClockRateKHz\":1410000,\"memClockRateKHz\":"
		"1593000,"
		"\"l2CacheSize\":41943040,\"maxBlockSize\":[1024,1024,64],"
		"\"maxGridSize\":[2147483647,65535,65535],\"supportCoopLaunch\":1,\"pciDeviceId\":"
		"0,"
		"\"isTccDriver\":0,\"cudaDeviceId\":0,\"driverVer\":13000,\"deviceName\":"
		"\"described\"}",
		capability, shared_bytes);
	cudnnBackendDescriptor_t device = cudnn_new(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR);
	CUDNN_SET(device, DEVICEPROP_JSON_REPRESENTATION, CHAR, (int64_t)strlen(json) + 1, json);
	cudnn_check(cudnnBackendFinalize(device), "describing a device");
	return (struct fused_target){.description = device};
}

/* Plans both passes with the strides that Walrus's spatial attention uses. */
static void plan_both_passes(struct fused_target target, long tokens, long heads, long width)
{
	static float log_sum;
	const long hidden = heads * width;
	const struct heads normed = {NULL, hidden, width}, in_z = {NULL, 7 * hidden, width};
	const struct heads in_y = {NULL, 3 * hidden, width};
	const struct attention forward = {.storage = BF16,
					  .images = 3,
					  .tokens = tokens,
					  .heads = heads,
					  .width = width,
					  .q = normed,
					  .k = normed,
					  .v = in_z,
					  .out = in_y,
					  .log_sums = &log_sum};
	const struct attention_backward a = {forward, in_y, in_z, in_z, in_z};
	for (int backward = 0; backward < 2; backward++) {
		cudnnBackendDescriptor_t plan;
		const cudnnStatus_t status = plan_fused(target, &a, backward, &plan);
		/* Planning ends by handing the compiled kernel to the driver. */
		ck_assert_msg(status == CUDNN_STATUS_SUCCESS ||
				      status == CUDNN_STATUS_EXECUTION_FAILED_CUDA_DRIVER,
			      "%s", cudnnGetErrorString(status));
	}
}

START_TEST(the_released_model_on_an_h100)
{
	plan_both_passes(described(900, 232448), 4352, 16, 88);
}
END_TEST

START_TEST(the_tiny_model_on_an_a100)
{
	plan_both_passes(described(800, 166912), 272, 4, 24);
}
END_TEST

Suite *test_suite(void)
{
	return SUITE_OF("fused_plans", the_released_model_on_an_h100, the_tiny_model_on_an_a100);
}
