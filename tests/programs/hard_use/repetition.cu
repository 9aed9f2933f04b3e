// nvcc: -lcuda -Wno-deprecated-declarations
// `repetition KIND WARM_UP COUNT` does one thing many times, and prints by how many bytes the last COUNT of them left
// the process larger: its heap, its resident memory and its address space.
#include <thread>

#include <malloc.h>

#include "support.cuh"

Sum* sum;
unsigned expected_sum;
cudaStream_t stream;

void launch_in(cudaStream_t where) {
  add<<<1, 1, 0, where>>>(sum->cell, 1);
  ++expected_sum;
}

void launches() { launch_in(stream); }

std::string ptx_adding(unsigned amount) {
  return R"(.version 8.0
.target sm_75
.address_size 64
.global .texref image;
.global .attribute(.managed) .u32 tally;
.global .u32 amount = )" +
         std::to_string(amount) + R"(;
.visible .entry add(.param .u64 sum) {
  .reg .u64 cell;
  .reg .u32 value;
  ld.param.u64 cell, [sum];
  ld.global.u32 value, [amount];
  red.global.add.u32 [cell], value;
  red.global.add.u32 [cell], )" +
         std::to_string(amount) + ";\n}";
}

void launch_from(CUfunction function, unsigned amount) {
  void* arguments[] = {&sum->cell};
  OK(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr));
  expected_sum += 2 * amount;
}

void use_module(unsigned amount) {
  CUmodule module;
  CUfunction function;
  CUtexref image;
  CUdeviceptr tally;
  OK(cuModuleLoadData(&module, ptx_adding(amount).c_str()));
  OK(cuModuleGetFunction(&function, module, "add"));
  OK(cuModuleGetTexRef(&image, module, "image"));
  OK(cuModuleGetGlobal(&tally, nullptr, module, "tally"));
  OK(cuMemAdvise_v2(tally, 4, CU_MEM_ADVISE_SET_READ_MOSTLY, {CU_MEM_LOCATION_TYPE_DEVICE}));
  launch_from(function, amount);
  OK(cuModuleUnload(module));
}

void modules() { use_module(1); }

void differing_modules() {
  static unsigned amount = 0;
  use_module(++amount);
}

// Compiled code holds the addresses of variables. Without any, every load finds its kernel in the JIT's cache.
void modules_without_variables() {
  const char* const ptx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry add(.param .u64 sum) {
  .reg .u64 cell;
  ld.param.u64 cell, [sum];
  red.global.add.u32 [cell], 2;
})";
  CUmodule module;
  CUfunction function;
  OK(cuModuleLoadData(&module, ptx));
  OK(cuModuleGetFunction(&function, module, "add"));
  launch_from(function, 1);
  OK(cuModuleUnload(module));
}

void libraries() {
  CUlibrary library;
  CUkernel kernel;
  OK(cuLibraryLoadData(&library, ptx_adding(1).c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  OK(cuLibraryGetKernel(&kernel, library, "add"));
  launch_from(CUfunction(kernel), 1);
  OK(cuLibraryUnload(library));
}

// Each is destroyed while it still has work, and the host waits for nothing but an event.
void streams() {
  cudaStream_t brief;
  cudaEvent_t done;
  OK(cudaStreamCreate(&brief));
  OK(cudaEventCreate(&done));
  launch_in(brief);
  OK(cudaEventRecord(done, brief));
  OK(cudaStreamDestroy(brief));
  OK(cudaEventSynchronize(done));
  OK(cudaEventDestroy(done));
}

void threads() {
  std::thread([] {
    launch_in(cudaStreamPerThread);
    OK(cudaStreamSynchronize(cudaStreamPerThread));
  }).join();
}

void events() {
  cudaEvent_t event;
  OK(cudaEventCreate(&event));
  OK(cudaEventRecord(event, stream));
  OK(cudaStreamWaitEvent(cudaStreamPerThread, event));
  OK(cudaEventDestroy(event));
}

void host_functions() {
  OK(cudaLaunchHostFunc(stream, [](void*) {}, nullptr));
}

void allocations() {
  void *device, *pinned, *managed;
  OK(cudaMalloc(&device, 1000));
  OK(cudaMallocHost(&pinned, 1000));
  OK(cudaMallocManaged(&managed, 1000));
  OK(cudaMemset(device, 1, 1000));
  OK(cudaFree(device));
  OK(cudaFreeHost(pinned));
  OK(cudaFree(managed));
}

void pooled_allocations() {
  void* memory;
  OK(cudaMallocAsync(&memory, 1000, stream));
  OK(cudaMemsetAsync(memory, 1, 1000, stream));
  OK(cudaFreeAsync(memory, stream));
}

cudaTextureObject_t texture_of(cudaArray_t* array) {
  const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  const cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  OK(cudaMallocArray(array, &floats, 8, 8));
  resource.res.array.array = *array;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

void textures() {
  cudaArray_t array;
  OK(cudaDestroyTextureObject(texture_of(&array)));
  OK(cudaFreeArray(array));
}

// What is left in it goes with it.
void resets() {
  cudaArray_t array;
  delete sum;
  texture_of(&array);
  check_that_kernels_run();
  OK(cudaDeviceReset());
  sum = new Sum;
}

void contexts() {
  CUcontext context;
  OK(cuCtxCreate_v4(&context, nullptr, 0, 0));
  OK(cuCtxDestroy(context));
}

cudaGraph_t captured_graph() {
  cudaGraph_t graph;
  void* memory;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&memory, 1000, stream));
  add<<<1, 1, 0, stream>>>(sum->cell, 1);
  OK(cudaFreeAsync(memory, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void launch_graph(cudaGraphExec_t executable) {
  OK(cudaGraphLaunch(executable, stream));
  ++expected_sum;
}

void graph_launches() {
  static cudaGraphExec_t executable;
  if (!executable) OK(cudaGraphInstantiate(&executable, captured_graph()));
  launch_graph(executable);
}

void graphs() {
  const cudaGraph_t graph = captured_graph();
  cudaGraphExec_t executable;
  cudaUserObject_t object;
  OK(cudaUserObjectCreate(&object, nullptr, [](void*) {}, 1, cudaUserObjectNoDestructorSync));
  OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
  OK(cudaGraphInstantiate(&executable, graph));
  OK(cudaGraphDestroy(graph));
  launch_graph(executable);
  OK(cudaGraphExecDestroy(executable));
}

int main(int, char** arguments) {
  const Scenarios kinds = {SCENARIO(launches),
                           SCENARIO(modules),
                           SCENARIO(differing_modules),
                           SCENARIO(modules_without_variables),
                           SCENARIO(libraries),
                           SCENARIO(streams),
                           SCENARIO(threads),
                           SCENARIO(events),
                           SCENARIO(host_functions),
                           SCENARIO(allocations),
                           SCENARIO(pooled_allocations),
                           SCENARIO(textures),
                           SCENARIO(resets),
                           SCENARIO(contexts),
                           SCENARIO(graph_launches),
                           SCENARIO(graphs)};
  const auto once = kinds.at(arguments[1]);
  const long warm_up = atol(arguments[2]), count = atol(arguments[3]);
  sum = new Sum;
  if (once != resets) OK(cudaStreamCreate(&stream));
  const auto repeat = [&](long times) {
    while (times-- > 0) once();
    OK(cudaStreamSynchronize(cudaStreamPerThread));
    OK(cudaStreamSynchronize(stream));
    const struct mallinfo2 heap = mallinfo2();
    return std::pair(footprint(), long(heap.uordblks + heap.hblkhd));
  };
  const auto [before, heap_before] = repeat(warm_up);
  const auto [after, heap_after] = repeat(count);
  GIVES(expected_sum, sum->get());
  printf("%ld %ld %ld\n", heap_after - heap_before, after.resident_bytes - before.resident_bytes,
         after.mapped_bytes - before.mapped_bytes);
}
