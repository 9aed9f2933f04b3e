// nvcc: -lcuda -Wno-deprecated-declarations
// What works without a context, in one that was reset or has failed, and in a host function.
#include "rules.cuh"

int value;
unsigned flags;
size_t bytes;
CUcontext other;
CUdeviceptr address;
CUgraph graph;
CUmemoryPool pool;
CUstream new_stream;
CUevent new_event;
void* pointer;

void before_initialization() {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  SHOW(cuDeviceGetCount(&value));
  SHOW(cuCtxGetCurrent(&other));
  SHOW(cuDriverGetVersion(&value));
  SHOW(cuGraphCreate(&graph, 0));
  SHOW(cuThreadExchangeStreamCaptureMode(&mode));
  SHOW(cuInit(1));
}

void without_a_context() {
  set_up();
  MUST(cuCtxSetCurrent(nullptr));
  SHOW(cuCtxSetCurrent(nullptr));
  SHOW(cuCtxPopCurrent(&other));
  SHOW(cuCtxPushCurrent(nullptr));
  SHOW(cuCtxDestroy(nullptr));
  SHOW(cuCtxGetDevice(&value));
  SHOW(cuCtxGetApiVersion(nullptr, &flags));
  SHOW(cuCtxSynchronize());
  SHOW(cuMemAlloc(&address, 4));
  SHOW(cuMemGetInfo(&bytes, &bytes));
  SHOW(cuMemAllocHost(&pointer, 4));
  SHOW(cuMemGetAddressRange(&address, &bytes, memory));
  SHOW(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
  SHOW(cuMemsetD8(memory, 0, 4));
  SHOW(cuMemsetD8Async(memory, 0, 4, stream));
  SHOW(cuMemcpyDtoH(&value, memory, 4));
  SHOW(cuMemcpyDtoDAsync(memory, memory + 4, 4, stream));
  SHOW(cuMemAllocAsync(&address, 4, stream));
  SHOW(launch(stream));
  SHOW(launch(nullptr));
  SHOW(cuLaunchHostFunc(stream, idle, nullptr));
  SHOW(cuEventRecord(event, stream));
  SHOW(cuEventRecord(event, nullptr));
  SHOW(cuEventSynchronize(event));
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuStreamQuery(nullptr));
  SHOW(cuStreamGetFlags(stream, &flags));
  SHOW(cuModuleGetFunction(&nothing, module, "nothing"));
  SHOW(cuModuleGetGlobal(&address, &bytes, module, "variable"));
  SHOW(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nothing));
  SHOW(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, nothing, 32, 0));
  SHOW(cuGraphCreate(&graph, 0));
  CUgraphExec executable;
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  SHOW(cuDeviceGetDefaultMemPool(&pool, 0));
  SHOW(cuMemFree(0));
  SHOW(cuMemFreeHost(nullptr));
  SHOW(cuMemFree(memory));
  SHOW(cuEventDestroy(event));
  SHOW(cuStreamDestroy(stream));
  SHOW(cuModuleUnload(module));
}

void primary() {
  MUST(cuInit(0));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxReset(0));
  SHOW(cuDevicePrimaryCtxRetain(nullptr, 0));
  SHOW(cuDevicePrimaryCtxGetState(0, nullptr, &value));
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_MAP_HOST));
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_YIELD));
  set_up();
  SHOW(cuDevicePrimaryCtxSetFlags(0, CU_CTX_SCHED_SPIN));
  MUST(cuCtxGetFlags(&flags));
  VALUE(flags);
  SHOW(cuCtxDestroy(context));
  SHOW(cuDevicePrimaryCtxReset(0));
  MUST(cuDevicePrimaryCtxGetState(0, &flags, &value));
  VALUE(flags), VALUE(value);
  MUST(cuCtxGetCurrent(&other));
  VALUE(other == context);
  SHOW(cuCtxGetDevice(&value));
  SHOW(cuCtxGetFlags(&flags));
  SHOW(cuCtxGetApiVersion(context, &flags));
  SHOW(cuCtxSynchronize());
  SHOW(cuMemAlloc(&address, 4));
  SHOW(cuStreamQuery(nullptr));
  SHOW(cuCtxPushCurrent(context));
  SHOW(cuDevicePrimaryCtxRelease(0));
  SHOW(cuDevicePrimaryCtxRelease(0));
}

void two_contexts() {
  set_up();
  SHOW(cuCtxCreate_v4(&other, nullptr, 3, 0));
  SHOW(cuCtxCreate_v4(&other, nullptr, 0, 99));
  MUST(cuCtxCreate_v4(&other, nullptr, 0, 0));
  MUST(cuCtxGetFlags(&flags));
  VALUE(flags);
  MUST(cuStreamCreate(&new_stream, 0));
  SHOW(launch(new_stream));
  SHOW(launch(stream));
  SHOW(cuEventRecord(event, new_stream));
  SHOW(cuEventRecord(event, stream));
  SHOW(cuStreamWaitEvent(new_stream, event, 0));
  SHOW(cuMemsetD8(memory, 0, 4));
  SHOW(cuStreamCopyAttributes(new_stream, stream));
  SHOW(cuCtxRecordEvent(other, event));
  SHOW(cuCtxEnablePeerAccess(context, 0));
  SHOW(cuCtxDisablePeerAccess(context));
  SHOW(cuCtxEnablePeerAccess(nullptr, 0));
  MUST(cuEventCreate(&new_event, 0));
  MUST(cuEventRecord(new_event, new_stream));
  MUST(cuEventSynchronize(new_event));
  MUST(cuEventSynchronize(event));
  float milliseconds;
  SHOW(cuEventElapsedTime(&milliseconds, event, new_event));
  SHOW(cuMemFree(memory));
}

void set_limit(CUlimit limit, size_t wish) {
  const CUresult status = cuCtxSetLimit(limit, wish);
  bytes = 0;
  cuCtxGetLimit(&bytes, limit);
  printf("limit %d set to %zu: %s, %zu\n", limit, wish, name_of(status), bytes);
}

void limits() {
  set_up();
  for (size_t wish : {0, 1, 1000, 1 << 20}) set_limit(CU_LIMIT_STACK_SIZE, wish);
  for (size_t wish : {0, 1, 1000000, 1 << 24}) set_limit(CU_LIMIT_PRINTF_FIFO_SIZE, wish);
  for (size_t wish : {0, 1, 5000000, 1 << 24}) set_limit(CU_LIMIT_MALLOC_HEAP_SIZE, wish);
  for (size_t wish : {0, 1, 33, 5000}) set_limit(CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT, wish);
  for (size_t wish : {0, 33, 128, 129}) set_limit(CU_LIMIT_MAX_L2_FETCH_GRANULARITY, wish);
  for (size_t wish : {0, 1 << 30}) set_limit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, wish);
  set_limit(CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH, 4);
}

void after_a_fault() {
  set_up();
  CUgraphExec executable;
  CUstreamCaptureStatus capture;
  CUmodule new_module;
  float milliseconds;
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuGraphInstantiate(&executable, graph, 0));
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  MUST(cuEventRecord(event, stream));
  void* arguments[] = {&address};
  MUST(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuDeviceGetAttribute(&value, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  SHOW(cuCtxGetCurrent(&other));
  SHOW(cuCtxGetDevice(&value));
  SHOW(cuCtxGetFlags(&flags));
  SHOW(cuCtxGetApiVersion(context, &flags));
  SHOW(cuCtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE));
  SHOW(cuCtxGetStreamPriorityRange(&value, &value));
  SHOW(cuCtxPushCurrent(context));
  SHOW(cuCtxPopCurrent(&other));
  SHOW(cuMemGetInfo(&bytes, &bytes));
  SHOW(cuMemAllocHost(&pointer, 4));
  SHOW(cuMemGetAddressRange(&address, &bytes, memory));
  SHOW(cuPointerGetAttribute(&value, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, memory));
  SHOW(cuMemPoolTrimTo(pool, 0));
  SHOW(cuStreamQuery(stream));
  SHOW(cuStreamGetFlags(stream, &flags));
  SHOW(cuStreamIsCapturing(stream, &capture));
  SHOW(cuLaunchHostFunc(stream, idle, nullptr));
  SHOW(cuEventCreate(&new_event, 0));
  SHOW(cuEventQuery(event));
  SHOW(cuEventElapsedTime(&milliseconds, event, event));
  SHOW(cuModuleLoadData(&new_module, ptx));
  SHOW(cuModuleGetFunction(&nothing, module, "nothing"));
  SHOW(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, nothing));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuGraphExecDestroy(executable));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  SHOW(cuGraphDestroy(graph));
  SHOW(cuGraphCreate(&graph, 0));
  SHOW(cuMemFree(0));
  SHOW(cuEventDestroy(event));
  SHOW(cuStreamDestroy(stream));
  SHOW(cuModuleUnload(module));
  SHOW(cuDevicePrimaryCtxRetain(&other, 0));
  SHOW(cuDevicePrimaryCtxReset(0));
}

void in_a_host_function() {
  set_up();
  MUST(cuStreamCreate(&new_stream, CU_STREAM_NON_BLOCKING));
  const auto calls = [](void*) {
    SHOW(cuDriverGetVersion(&value));
    SHOW(cuInit(0));
    SHOW(cuDeviceGetCount(&value));
    SHOW(cuCtxGetCurrent(&other));
    SHOW(cuCtxSetCurrent(context));
    SHOW(cuMemAlloc(&address, 4));
    SHOW(launch(new_stream));

    SHOW(cuGraphCreate(&graph, 0));
    SHOW(cudaGetDevice(&value));
    SHOW(cudaMalloc(&pointer, 4));
  };
  MUST(cudaFree(nullptr));
  MUST(cuLaunchHostFunc(stream, calls, nullptr));
  MUST(cuStreamSynchronize(stream));
}

int main() {
  return run_parts({PART(before_initialization), PART(without_a_context), PART(primary), PART(two_contexts),
                    PART(limits), PART(after_a_fault), PART(in_a_host_function)});
}
