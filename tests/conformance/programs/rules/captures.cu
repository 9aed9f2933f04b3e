// nvcc: -lcuda
// Which calls a capture allows, which spoil it, and which edges it makes.
#include <thread>

#include "rules.cuh"

CUgraph graph;
CUstream side;

CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

void begin() { MUST(cuStreamBeginCapture(stream, mode)); }

void end(const char* call, CUresult status) {
  size_t nodes = 0;
  const CUresult outcome = cuStreamEndCapture(stream, &graph);
  if (outcome == CUDA_SUCCESS) cuGraphGetNodes(graph, nullptr, &nodes);
  printf("%s: %s, then %d with %zu nodes\n", call, name_of(status), outcome, nodes);
}

#define CAPTURE(...) (begin(), end(#__VA_ARGS__, __VA_ARGS__))

void calls() {
  set_up();
  CUdeviceptr address, managed, pooled;
  CUmodule other;
  CUgraph empty;
  CUgraphExec executable, second, spare;
  CUlibrary library;
  CUgraphExecUpdateResultInfo report;
  CUlaunchAttributeValue priority = {};
  const CUmemPoolProps properties = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
  CUevent unused;
  CUmemoryPool pool, own_pool;
  void* pointer;
  size_t bytes;
  unsigned flags;
  unsigned long long id;
  int value;
  MUST(cuStreamCreate(&side, CU_STREAM_NON_BLOCKING));
  MUST(cuEventCreate(&unused, 0));
  MUST(cuMemAllocManaged(&managed, 4096, CU_MEM_ATTACH_GLOBAL));
  MUST(cuMemAllocAsync(&pooled, 4, stream));
  MUST(cuGraphCreate(&empty, 0));
  MUST(cuGraphInstantiate(&executable, empty, 0));
  MUST(cuGraphInstantiate(&spare, empty, 0));
  MUST(cuDeviceGetDefaultMemPool(&pool, 0));
  MUST(cuMemPoolCreate(&own_pool, &properties));
  MUST(cuEventRecord(event, side));
  MUST(cuCtxSynchronize());
  CAPTURE(launch(stream));
  CAPTURE(launch(stream, 2000));
  CAPTURE(launch(side));
  CAPTURE(launch(nullptr));
  CAPTURE(launch(CU_STREAM_PER_THREAD));
  CAPTURE(cuLaunchHostFunc(stream, nullptr, nullptr));
  CAPTURE(cuStreamAddCallback(stream, [](CUstream, CUresult, void*) {}, nullptr, 0));
  CAPTURE(cuMemsetD8Async(memory, 0, 0, stream));
  CAPTURE(cuMemsetD32Async(memory + 1, 0, 4, stream));
  CAPTURE(cuMemsetD8(memory, 0, 4));
  CAPTURE(cuMemcpyDtoDAsync(memory, memory + 4, 0, stream));
  CAPTURE(cuMemcpyDtoDAsync(memory, 0, 4, stream));
  CAPTURE(cuMemcpyDtoDAsync(memory, memory + 8, 1 << 30, stream));
  CAPTURE(cuLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, stream, nullptr, nullptr));
  CAPTURE(cuMemcpyDtoHAsync(&value, memory, 4, stream));
  CAPTURE(cuMemcpyDtoHAsync(&value, memory, 4, side));
  CAPTURE(cuStreamWriteValue32(stream, memory, 0, 0));
  CAPTURE(cuStreamWriteValue32(stream, memory + 1, 0, 0));
  CAPTURE(cuMemPrefetchAsync_v2(managed, 4096, {CU_MEM_LOCATION_TYPE_DEVICE}, 0, stream));
  CAPTURE(cuStreamAttachMemAsync(stream, managed, 0, CU_MEM_ATTACH_GLOBAL));
  CAPTURE(cuMemAllocAsync(&address, 4, stream));
  CAPTURE(cuMemAllocAsync(&address, 4, side));
  CAPTURE(cuMemFreeAsync(pooled, stream));
  CAPTURE(cuMemFreeAsync(pooled, side));
  CAPTURE(cuMemPoolTrimTo(pool, 0));
  CAPTURE(cuMemAlloc(&address, 4));
  CAPTURE(cuMemAllocHost(&pointer, 4));
  CAPTURE(cuMemFree(0));
  CAPTURE(cuMemGetInfo(&bytes, &bytes));
  CAPTURE(cuModuleLoadData(&other, ptx));
  CAPTURE(cuModuleUnload(other));
  CAPTURE(cuLibraryLoadData(&library, ptx, nullptr, nullptr, 0, nullptr, nullptr, 0));
  CAPTURE(cuLibraryUnload(library));
  CAPTURE(cuMemPoolDestroy(own_pool));
  CAPTURE(cuMemFreeHost(nullptr));
  CAPTURE(cuGraphExecUpdate(executable, empty, &report));
  CAPTURE(cuGraphExecDestroy(spare));
  CAPTURE(cuStreamGetDevice(stream, &value));
  CAPTURE(cuStreamGetCtx(stream, &context));
  CAPTURE(cuStreamGetAttribute(stream, CU_LAUNCH_ATTRIBUTE_PRIORITY, &priority));
  CAPTURE(cuStreamSetAttribute(stream, CU_LAUNCH_ATTRIBUTE_PRIORITY, &priority));
  CAPTURE(cuStreamGetFlags(nullptr, &flags));
  CAPTURE(cuCtxSetLimit(CU_LIMIT_STACK_SIZE, 2048));
  CAPTURE(cuCtxSynchronize());
  CAPTURE(cuStreamQuery(stream));
  CAPTURE(cuStreamQuery(side));
  CAPTURE(cuStreamSynchronize(side));
  CAPTURE(cuStreamSynchronize(nullptr));
  CAPTURE(cuStreamGetFlags(stream, &flags));
  CAPTURE(cuStreamGetPriority(stream, &value));
  CAPTURE(cuStreamGetId(stream, &id));
  CAPTURE(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  CAPTURE(cuStreamEndCapture(side, &graph));
  CAPTURE(cuEventQuery(event));
  CAPTURE(cuEventQuery(unused));
  CAPTURE(cuEventSynchronize(event));
  CAPTURE(cuStreamWaitEvent(stream, unused, 0));
  CAPTURE(cuStreamWaitEvent(stream, event, 0));
  CAPTURE(cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_EXTERNAL));
  CAPTURE(cuStreamWaitEvent(stream, nullptr, 0));
  CAPTURE(cuEventRecord(nullptr, stream));
  CAPTURE(cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_EXTERNAL));
  CAPTURE(cuGraphInstantiate(&second, empty, 0));
  CAPTURE(cuGraphLaunch(executable, stream));
  CAPTURE(cuGraphLaunch(executable, side));
  CAPTURE(cuGraphUpload(executable, stream));
}

void relaxed_calls() {
  mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  calls();
}

void states() {
  set_up();
  CUstreamCaptureStatus status;
  CUgraph copy;
  MUST(cuStreamCreate(&side, 0));
  SHOW(cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL));
  SHOW(cuStreamBeginCapture(stream, CUstreamCaptureMode(3)));
  begin();
  MUST(launch(stream));
  MUST(cuStreamGetCaptureInfo_v3(stream, &status, nullptr, &graph, nullptr, nullptr, nullptr));
  SHOW(cuGraphClone(&copy, graph));

  SHOW(cuStreamIsCapturing(nullptr, &status));
  MUST(cuEventRecord(event, stream));
  SHOW(cuStreamEndCapture(stream, &graph));
  SHOW(cuEventQuery(event));
  SHOW(cuEventSynchronize(event));
  SHOW(cuStreamWaitEvent(side, event, 0));

  begin();
  MUST(cuEventRecord(event, stream));
  MUST(cuStreamWaitEvent(side, event, 0));
  SHOW(cuStreamEndCapture(side, &graph));
  SHOW(cuStreamEndCapture(stream, &graph));

  begin();
  std::thread([] { SHOW(cuStreamEndCapture(stream, &graph)); }).join();
  MUST(cuStreamIsCapturing(stream, &status));
  VALUE(status);
  SHOW(cuStreamEndCapture(stream, &graph));

  begin();
  SHOW(cuStreamSynchronize(stream));
  SHOW(cuStreamSynchronize(stream));
  SHOW(launch(stream));
  SHOW(cuEventRecord(event, stream));
  SHOW(cuMemsetD8Async(memory, 0, 0, stream));
  SHOW(cuStreamUpdateCaptureDependencies_v2(stream, nullptr, nullptr, 0, 0));
  SHOW(cuStreamEndCapture(stream, &graph));
}

void show_edges() {
  CUgraphNode from[4], to[4];
  CUgraphEdgeData edges[4];
  size_t count = 4;
  MUST(cuStreamEndCapture(stream, &graph));
  MUST(cuGraphGetEdges_v2(graph, from, to, edges, &count));
  for (size_t i = 0; i < count; ++i) printf("edge from port %d of type %d\n", edges[i].from_port, edges[i].type);
}

void edges() {
  set_up();
  CUstreamCaptureStatus status;
  const CUgraphNode* last;
  const CUgraphEdgeData* last_edges;
  size_t count;
  for (const bool follows_kernel : {true, false}) {
    begin();
    MUST(follows_kernel ? launch(stream) : cuMemsetD8Async(memory, 0, 4, stream));
    SHOW(launch_with(CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, number(1)));
    show_edges();
  }

  begin();
  MUST(launch(stream));
  MUST(cuStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, &last, nullptr, &count));
  CUgraphNode node = last[0];
  const CUgraphEdgeData early = {CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC, 0, CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
  SHOW(cuStreamUpdateCaptureDependencies_v2(stream, &node, &early, 1, CU_STREAM_SET_CAPTURE_DEPENDENCIES));
  SHOW(cuStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, &last, nullptr, &count));
  SHOW(cuStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, nullptr, &last_edges, &count));
  MUST(cuStreamGetCaptureInfo_v3(stream, &status, nullptr, nullptr, &last, &last_edges, &count));
  VALUE(last_edges[0].type);
  MUST(launch(stream));
  show_edges();

  CUlaunchAttributeValue priority;
  MUST(cuStreamCreateWithPriority(&stream, 0, -2));
  begin();
  MUST(launch(stream));
  MUST(cuStreamEndCapture(stream, &graph));
  MUST(cuGraphGetNodes(graph, &node, &(count = 1)));
  MUST(cuGraphKernelNodeGetAttribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &priority));
  VALUE(priority.priority);
}

int main() { return run_parts({PART(calls), PART(relaxed_calls), PART(states), PART(edges)}); }
