// nvcc:
// Batches of copies, boxes with gaps, and graph nodes in their general form.
// The expected output is not a recording: it follows from the API reference.
#include <cstdio>

#include "../common.cuh"

#if CUDART_VERSION >= 13000
#define FAILED_INDEX
#define NO_EDGES nullptr,
#else
size_t failed;
#define FAILED_INDEX &failed,
#define NO_EDGES
#endif

char letters[] = "abcdefghijkl";
char* device;
cudaStream_t stream;

void print_and_clear(const char* what) {
  char host[13] = {};
  CK(cudaMemcpy(host, device, 12, cudaMemcpyDeviceToHost));
  printf("%s: %s\n", what, host);
  CK(cudaMemset(device, '.', 12));
}

void batches() {
  void *to[] = {device + 1, device + 8}, *from[] = {letters + 9, letters};
  size_t bytes[] = {3, 2}, first = 0;
  cudaMemcpyAttributes attributes = {cudaMemcpySrcAccessOrderStream};
  CK(cudaMemcpyBatchAsync(to, from, bytes, 2, &attributes, &first, 1, FAILED_INDEX stream));
  print_and_clear("two runs");

  cudaMemcpy3DBatchOp box = {};
  box.src.type = box.dst.type = cudaMemcpyOperandTypePointer;
  box.src.op.ptr.ptr = letters;
  box.dst.op.ptr = {device, 3, 2};
  box.extent = make_cudaExtent(2, 1, 2);
  box.srcAccessOrder = cudaMemcpySrcAccessOrderDuringApiCall;
  CK(cudaMemcpy3DBatchAsync(1, &box, FAILED_INDEX 0, stream));
  print_and_clear("a box");
}

void general_nodes() {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaGraphNode_t nodes[4];
  CK(cudaGraphCreate(&graph, 0));
  cudaGraphNodeParams allocation = {cudaGraphNodeTypeMemAlloc}, fill = {cudaGraphNodeTypeMemset},
                      copy = {cudaGraphNodeTypeMemcpy}, release = {cudaGraphNodeTypeMemFree};
  allocation.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
  allocation.alloc.bytesize = 4;
  CK(cudaGraphAddNode(&nodes[0], graph, nullptr, NO_EDGES 0, &allocation));
  void* scratch = allocation.alloc.dptr;
  fill.memset = {scratch, 0, 'y' << 8 | 'x', 2, 2, 1};
  CK(cudaGraphAddNode(&nodes[1], graph, &nodes[0], NO_EDGES 1, &fill));
  cudaMemcpy3DParms& box = copy.memcpy.copyParams;
  box.srcPtr = make_cudaPitchedPtr(scratch, 4, 4, 1);
  box.dstPtr = make_cudaPitchedPtr(device, 12, 12, 1);
  box.extent = make_cudaExtent(4, 1, 1);
  box.kind = cudaMemcpyDeviceToDevice;
  CK(cudaGraphAddNode(&nodes[2], graph, &nodes[1], NO_EDGES 1, &copy));
  release.free.dptr = scratch;
  CK(cudaGraphAddNode(&nodes[3], graph, &nodes[2], NO_EDGES 1, &release));
  CK(cudaGraphInstantiate(&executable, graph));
  CK(cudaGraphLaunch(executable, stream));
  print_and_clear("through the graph's own memory");
  box.dstPos.x = 5;
  CK(cudaGraphExecNodeSetParams(executable, nodes[2], &copy));
  CK(cudaGraphLaunch(executable, stream));
  print_and_clear("moved along");
}

int main() {
  CK(cudaMalloc(&device, 12));
  CK(cudaStreamCreate(&stream));
  CK(cudaMemset(device, '.', 12));
  CK(cudaMemset3D(make_cudaPitchedPtr(device, 2, 2, 3), '#', make_cudaExtent(1, 2, 2)));
  print_and_clear("a fill with gaps");
  batches();
  general_nodes();
}
