// nvcc: -lcuda
// Attributes of streams, launches and kernel nodes; events; arguments; modules.
#include "rules.cuh"

// The others take an event, or more than a number.
bool is_number(int id) { return id != 1 && id != 4 && id != 7 && id != 9 && id != 11 && id != 12 && id != 13; }

template <class Get, class Set>
void try_attributes(Get get, Set set) {
  for (int id = 0; id <= CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT; ++id) {
    CUlaunchAttributeValue value = {};
    const CUresult status = get(CUlaunchAttributeID(id), &value);
    printf("attribute %d: %s, %d", id, name_of(status), value.priority);
    for (const int wish : {0, 1, -2, 200}) {
      if (wish != 0 && !is_number(id)) continue;
      value = number(wish);
      printf("; %d gives %d", wish, set(CUlaunchAttributeID(id), &value));
      if (get(CUlaunchAttributeID(id), &value) == CUDA_SUCCESS) printf(" and %d", value.priority);
    }
    printf("\n");
  }
}

void stream_attributes() {
  set_up();
  try_attributes([](auto id, auto* value) { return cuStreamGetAttribute(stream, id, value); },
                 [](auto id, auto* value) { return cuStreamSetAttribute(stream, id, value); });
}

void node_attributes() {
  set_up();
  CUgraph graph;
  static CUgraphNode node;
  const CUDA_KERNEL_NODE_PARAMS kernel = {nothing, 2, 1, 1, 1, 1, 1};
  MUST(cuGraphCreate(&graph, 0));
  MUST(cuGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
  try_attributes([](auto id, auto* value) { return cuGraphKernelNodeGetAttribute(node, id, value); },
                 [](auto id, auto* value) { return cuGraphKernelNodeSetAttribute(node, id, value); });
}

void launch_attributes() {
  set_up();
  for (int id = 0; id < 18; ++id) {
    if (!is_number(id)) continue;
    printf("attribute %d", id);
    for (const int wish : {0, 1, -2, 200})
      printf("; %d gives %d", wish, launch_with(CUlaunchAttributeID(id), number(wish)));
    printf("\n");
  }
  CUlaunchAttributeValue timed = {};
  timed.programmaticEvent.event = event;
  SHOW(launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT, timed));
  SHOW(launch_with(CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT, timed));
  CUlaunchAttributeValue untimed = {};
  MUST(cuEventCreate(&untimed.programmaticEvent.event, CU_EVENT_DISABLE_TIMING));
  SHOW(launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT, untimed));
  SHOW(launch_with(CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT, untimed));
  const auto cluster = [](unsigned x, unsigned y, unsigned z) {
    CUlaunchAttributeValue value = {};
    value.clusterDim = {x, y, z};
    return launch_with(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, value);
  };
  SHOW(cluster(0, 0, 0));
  SHOW(cluster(2, 0, 0));
  SHOW(cluster(2, 1, 1));
  SHOW(cluster(3, 1, 1));
  const auto window = [](size_t bytes, float ratio, CUaccessProperty miss) {
    CUlaunchAttributeValue value = {};
    value.accessPolicyWindow = {(void*)memory, bytes, ratio, CU_ACCESS_PROPERTY_PERSISTING, miss};
    return cuStreamSetAttribute(stream, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW, &value);
  };
  SHOW(window(4096, 1, CU_ACCESS_PROPERTY_STREAMING));
  SHOW(window(1 << 30, 1, CU_ACCESS_PROPERTY_STREAMING));
  SHOW(window(4096, 2, CU_ACCESS_PROPERTY_STREAMING));
  SHOW(window(4096, 1, CU_ACCESS_PROPERTY_PERSISTING));
}

CUresult launch_packed(size_t bytes) {
  CUdeviceptr packed[1024] = {};
  CUfunction unused;
  MUST(cuModuleGetFunction(&unused, module, "unused"));
  void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes, CU_LAUNCH_PARAM_END};
  return cuLaunchKernel(unused, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, extra);
}

void arguments() {
  set_up();
  SHOW(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
  SHOW(cuLaunchKernel(store, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));

  SHOW(launch_packed(12));
  SHOW(launch_packed(13));
  SHOW(launch_packed(16));
  SHOW(launch_packed(17));
  SHOW(launch_packed(8192));
  SHOW(launch_packed(0));
}

void events_and_words() {
  set_up();
  CUevent unused;
  float milliseconds;
  CUstreamBatchMemOpParams operation = {CU_STREAM_MEM_OP_BARRIER};
  MUST(cuEventCreate(&unused, 0));
  SHOW(cuEventElapsedTime(nullptr, unused, unused));
  SHOW(cuEventElapsedTime(&milliseconds, nullptr, unused));
  SHOW(cuEventSynchronize(unused));
  SHOW(cuStreamWaitEvent(stream, unused, 0));
  SHOW(cuStreamWaitEvent(stream, unused, CU_EVENT_WAIT_EXTERNAL));
  SHOW(cuStreamWaitEvent(stream, unused, 2));
  SHOW(cuStreamWaitEvent(stream, nullptr, 0));
  SHOW(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
  SHOW(cuEventDestroy(nullptr));
  SHOW(cuEventQuery(nullptr));
  SHOW(cuStreamDestroy(CU_STREAM_PER_THREAD));
  SHOW(cuLaunchHostFunc(stream, nullptr, nullptr));
  SHOW(cuStreamBatchMemOp(stream, 0, &operation, 0));
  SHOW(cuStreamBatchMemOp(stream, 1, &operation, 0));
  SHOW(cuStreamBatchMemOp(stream, 1, &operation, 1));
  SHOW(cuStreamWriteValue32(stream, memory + 2, 0, 0));
  SHOW(cuStreamWriteValue32(stream, 0, 0, 0));
  SHOW(cuStreamWriteValue32(stream, memory, 0, 2));
  SHOW(cuStreamWaitValue32(stream, memory, 0, 4));
}

void modules() {
  set_up();
  CUmodule other;
  CUfunction functions[4];
  CUlibrary library;
  CUkernel kernel, kernels[4];
  CUdeviceptr address;
  CUlinkState link;
  void *image, *option_value = nullptr;
  size_t bytes;
  int value;
  CUjit_option unknown = CUjit_option(999);
  SHOW(cuModuleLoadData(&other, nullptr));
  SHOW(cuModuleLoadData(&other, ""));
  SHOW(cuModuleLoadDataEx(&other, ptx, 1, &unknown, &option_value));
  SHOW(cuModuleLoad(&other, "absent"));
  SHOW(cuModuleUnload(nullptr));
  SHOW(cuModuleGetFunction(functions, module, "variable"));
  SHOW(cuModuleGetFunction(functions, module, ""));
  SHOW(cuModuleGetFunction(functions, module, nullptr));
  SHOW(cuModuleGetFunction(functions, nullptr, "nothing"));
  SHOW(cuModuleGetGlobal(&address, &bytes, module, "absent"));
  SHOW(cuModuleGetGlobal(nullptr, nullptr, module, "variable"));
  SHOW(cuModuleEnumerateFunctions(functions, 1, module));
  SHOW(cuModuleEnumerateFunctions(functions, 4, module));
  SHOW(cuFuncGetParamInfo(store, 1, &bytes, &bytes));
  SHOW(cuFuncGetParamInfo(store, 0, nullptr, &bytes));
  SHOW(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, -1));
  SHOW(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET, 1));
  SHOW(cuFuncSetAttribute(nothing, CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, 3));
  SHOW(cuFuncSetCacheConfig(nothing, CUfunc_cache(4)));
  MUST(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  MUST(cuLibraryGetKernel(&kernel, library, "nothing"));
  SHOW(cuLibraryEnumerateKernels(kernels, 1, library));
  SHOW(cuLibraryGetManaged(&address, &bytes, library, "variable"));
  SHOW(cuLibraryUnload(nullptr));
  SHOW(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel, 99));
  MUST(cuKernelGetFunction(functions, kernel));
  MUST(cuFuncSetAttribute(functions[0], CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1000));
  MUST(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0));
  VALUE(value);
  MUST(cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 2000, kernel, 0));
  MUST(cuFuncGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, functions[0]));
  VALUE(value);
  MUST(cuKernelGetAttribute(&value, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel, 0));
  VALUE(value);
  MUST(cuLibraryGetModule(&other, library));
  SHOW(cuModuleUnload(other));
  MUST(cuLinkCreate(0, nullptr, nullptr, &link));
  SHOW(cuLinkAddFile(link, CU_JIT_INPUT_PTX, "absent", 0, nullptr, nullptr));
  SHOW(cuLinkComplete(link, &image, &bytes));
}

int main() {
  return run_parts({PART(stream_attributes), PART(node_attributes), PART(launch_attributes), PART(arguments),
                    PART(events_and_words), PART(modules)});
}
