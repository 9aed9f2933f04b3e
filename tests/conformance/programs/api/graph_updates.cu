// nvcc:
// Reading graph nodes back, changing them before and after instantiation, and updating a whole graph.
#include <cstdio>

#include "show.cuh"

__device__ int total;
__global__ void add(int* cell, int amount) { *cell += amount; }
__global__ void multiply(int* cell, int factor) { *cell *= factor; }

int* cell;
cudaStream_t stream;

void run(const char* what, cudaGraphExec_t executable) {
  int value = -1;
  CK(cudaGraphLaunch(executable, stream));
  CK(cudaStreamSynchronize(stream));
  CK(cudaMemcpyFromSymbol(&value, total, 4));
  printf("%s: %d\n", what, value);
}

cudaGraph_t capture(int amount, int launches) {
  cudaGraph_t graph;
  void* address;
  CK(cudaGetSymbolAddress(&address, total));
  CK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CK(cudaMemsetAsync(cell, 0, 4, stream));
  for (int i = 0; i < launches; ++i) add<<<1, 1, 0, stream>>>(cell, amount);
  CK(cudaMemcpyAsync(address, cell, 4, cudaMemcpyDeviceToDevice, stream));
  CK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

void by_node() {
  cudaGraph_t graph;
  cudaGraphNode_t set, kernel, copy;
  int amount = 5, start = 100;
  void* arguments[] = {&cell, &amount};
  CK(cudaGraphCreate(&graph, 0));
  cudaMemsetParams fill = {cell, 0, 2, 4, 1, 1};
  cudaKernelNodeParams launch = {(void*)add, 1, 1, 0, arguments, nullptr};
  CK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  CK(cudaGraphAddKernelNode(&kernel, graph, &set, 1, &launch));
  CK(cudaGraphAddMemcpyNodeToSymbol(&copy, graph, &kernel, 1, total, cell, 4, 0, cudaMemcpyDeviceToDevice));

  cudaKernelNodeParams seen;
  CK(cudaGraphKernelNodeGetParams(kernel, &seen));
  printf("kernel node: the same function %d, amount %d\n", seen.func == (void*)add, *(int*)seen.kernelParams[1]);
  cudaMemcpy3DParms box;
  CK(cudaGraphMemcpyNodeGetParams(copy, &box));
  printf("copy node: from the cell %d, %zu x %zu x %zu, kind %d\n", box.srcPtr.ptr == cell, box.extent.width,
         box.extent.height, box.extent.depth, box.kind);
  SHOW(cudaGraphMemcpyNodeSetParams(copy, &box));
  SHOW(cudaGraphKernelNodeGetParams(copy, &seen));

  cudaGraphExec_t executable;
  CK(cudaGraphInstantiate(&executable, graph));
  run("2 + 5", executable);
  amount = 7;
  CK(cudaGraphKernelNodeSetParams(kernel, &launch));
  run("the executable is a snapshot", executable);
  launch.func = (void*)multiply;
  CK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
  run("2 * 7", executable);
  fill.value = 3;
  CK(cudaGraphExecMemsetNodeSetParams(executable, set, &fill));
  run("3 * 7", executable);
  CK(cudaGraphNodeSetEnabled(executable, kernel, 0));
  run("without the kernel", executable);
  int* other;
  CK(cudaMalloc(&other, 4));
  CK(cudaMemcpy(other, &start, 4, cudaMemcpyHostToDevice));
  CK(cudaDeviceSynchronize());
  CK(cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, copy, total, other, 4, 0, cudaMemcpyDeviceToDevice));
  run("from another cell", executable);

  cudaGraphNodeParams general = {cudaGraphNodeTypeKernel};
  general.kernel.func = (void*)add;
  general.kernel.gridDim = general.kernel.blockDim = dim3(1);
  general.kernel.kernelParams = arguments;
  cudaGraphNode_t extra;
#if CUDART_VERSION >= 13000
  CK(cudaGraphAddNode(&extra, graph, &kernel, nullptr, 1, &general));
  CK(cudaGraphAddDependencies(graph, &extra, &copy, nullptr, 1));
#else
  CK(cudaGraphAddNode(&extra, graph, &kernel, 1, &general));
  CK(cudaGraphAddDependencies(graph, &extra, &copy, 1));
#endif
  cudaGraph_t clone;
  CK(cudaGraphClone(&clone, graph));
  CK(cudaGraphExecDestroy(executable));
  CK(cudaGraphDestroy(graph));
  CK(cudaGraphInstantiate(&executable, clone));
  run("2 + 7 + 7 in a clone", executable);
}

void as_a_whole() {
  cudaGraphExec_t executable;
  cudaGraphExecUpdateResultInfo outcome;
  CK(cudaGraphInstantiate(&executable, capture(1, 2)));
  run("1 + 1", executable);
  SHOW(cudaGraphExecUpdate(executable, capture(10, 2), &outcome));
  run("10 + 10", executable);
  SHOW(cudaGraphExecUpdate(executable, capture(4, 3), &outcome));
  printf("the topology changed: %d\n", outcome.result == cudaGraphExecUpdateErrorTopologyChanged);
  run("still 10 + 10", executable);
}

int main() {
  CK(cudaMalloc(&cell, 4));
  CK(cudaStreamCreate(&stream));
  by_node();
  as_a_whole();
}
