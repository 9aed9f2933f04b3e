// nvcc: -lcuda
// The rules for a graph's edges, its instances and their updates, and its memory and conditional nodes.
#include "rules.cuh"

CUgraph graph;
CUgraphExec executable;
CUgraphNode node;

CUgraph new_graph() {
  CUgraph made;
  MUST(cuGraphCreate(&made, 0));
  return made;
}

CUgraphNode add_kernel(CUgraph to) {
  const CUDA_KERNEL_NODE_PARAMS kernel = {nothing, 2, 1, 1, 1, 1, 1};
  MUST(cuGraphAddKernelNode(&node, to, nullptr, 0, &kernel));
  return node;
}

CUgraphNode add_empty(CUgraph to) {
  MUST(cuGraphAddEmptyNode(&node, to, nullptr, 0));
  return node;
}

CUresult connect(CUgraphNode from, CUgraphNode to, CUgraphEdgeData edge = {}) {
  return cuGraphAddDependencies_v2(graph, &from, &to, &edge, 1);
}

CUresult disconnect(CUgraphNode from, CUgraphNode to, CUgraphEdgeData edge = {}) {
  return cuGraphRemoveDependencies_v2(graph, &from, &to, &edge, 1);
}

void edges() {
  set_up();
  graph = new_graph();
  for (const int kernels : {3, 2, 1}) {
    printf("from %s to %s:", kernels & 2 ? "kernel" : "empty", kernels & 1 ? "kernel" : "empty");
    for (unsigned char type = 0; type < 3; ++type) {
      for (unsigned char port = 0; port < 4; ++port) {
        const CUgraphNode from = (kernels & 2 ? add_kernel : add_empty)(graph);
        printf(" %d", connect(from, (kernels & 1 ? add_kernel : add_empty)(graph), {port, 0, type}));
      }
    }
    printf("\n");
  }
  graph = new_graph();
  CUgraphNode a = add_kernel(graph), b = add_kernel(graph), c = add_kernel(graph), list[2] = {a, a}, to[2] = {c, a};
  size_t count = 0;
  SHOW(connect(a, b, {0, 1}));
  SHOW(connect(a, b, {0, 0, 0, {1}}));
  SHOW(connect(a, a));
  SHOW(connect(a, b, {1, 0, 1}));
  SHOW(connect(a, b));
  SHOW(disconnect(a, b));
  SHOW(disconnect(a, b, {1, 0, 1}));
  SHOW(disconnect(a, c));
  SHOW(cuGraphAddDependencies_v2(graph, list, to, nullptr, 2));
  MUST(cuGraphNodeGetDependencies_v2(c, nullptr, nullptr, &count));
  VALUE(count);
  SHOW(cuGraphAddDependencies_v2(graph, nullptr, nullptr, nullptr, 0));
  SHOW(cuGraphAddEmptyNode(&node, graph, list, 2));
  SHOW(cuGraphGetNodes(graph, list, &(count = 0)));
  SHOW(cuGraphGetRootNodes(graph, list, &(count = 0)));
  SHOW(cuGraphGetEdges_v2(graph, list, to, nullptr, &(count = 0)));
  SHOW(cuGraphNodeGetDependentNodes_v2(a, list, nullptr, &(count = 0)));
  SHOW(cuGraphGetEdges_v2(graph, list, nullptr, nullptr, &(count = 2)));
  MUST(connect(b, c));
  SHOW(connect(c, b));
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters = {};
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &parameters));
  VALUE(parameters.result_out);
}

void instances() {
  set_up();
  graph = new_graph();
  const CUgraphNode kernel = add_kernel(graph), empty = add_empty(graph);
  for (const int flags : {1, 2, 5, 8, 16})
    printf("flags %d: %s\n", flags, name_of(cuGraphInstantiate(&executable, graph, flags)));
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters = {CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD, stream};
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &parameters));
  const CUDA_KERNEL_NODE_PARAMS same = {nothing, 2, 1, 1, 1, 1, 1};
  SHOW(cuGraphNodeSetEnabled(executable, empty, 0));
  SHOW(cuGraphExecKernelNodeSetParams(executable, empty, &same));
  SHOW(cuGraphExecKernelNodeSetParams(executable, add_kernel(graph), &same));
  SHOW(cuGraphExecKernelNodeSetParams(executable, kernel, &same));
  SHOW(cuGraphLaunch(nullptr, stream));
  SHOW(cuGraphExecDestroy(nullptr));

  CUgraph child;
  MUST(cuGraphAddChildGraphNode(&node, graph, nullptr, 0, new_graph()));
  MUST(cuGraphChildGraphNodeGetGraph(node, &child));
  SHOW(cuGraphInstantiate(&executable, child, 0));
  SHOW(cuGraphDestroy(child));
  SHOW(cuGraphAddEventRecordNode(&node, graph, nullptr, 0, nullptr));
  SHOW(cuGraphAddEventWaitNode(&node, graph, nullptr, 0, nullptr));
}

CUgraph filling(unsigned element_bytes, size_t width, size_t height, size_t pitch = 256) {
  const CUgraph made = new_graph();
  const CUDA_MEMSET_NODE_PARAMS fill = {memory, pitch, 0, element_bytes, width, height};
  MUST(cuGraphAddMemsetNode(&node, made, nullptr, 0, &fill, context));
  return made;
}

CUgraph copying(size_t width, size_t height) {
  const CUgraph made = new_graph();
  CUDA_MEMCPY3D copy = {};
  copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
  copy.srcDevice = memory, copy.dstDevice = memory + 2048;
  copy.srcPitch = copy.dstPitch = 256;
  copy.WidthInBytes = width, copy.srcHeight = copy.dstHeight = copy.Height = height, copy.Depth = 1;
  MUST(cuGraphAddMemcpyNode(&node, made, nullptr, 0, &copy, context));
  return made;
}

CUgraph launching(CUlaunchAttributeID id, int value) {
  const CUgraph made = new_graph();
  const CUlaunchAttributeValue attribute = number(value);
  MUST(cuGraphKernelNodeSetAttribute(add_kernel(made), id, &attribute));
  return made;
}

CUgraph joined_by(CUgraphEdgeData edge) {
  graph = new_graph();
  const CUgraphNode first = add_kernel(graph);
  MUST(connect(first, add_kernel(graph), edge));
  return graph;
}

void update(const char* what, CUgraph from, CUgraph to) {
  CUgraphExecUpdateResultInfo report = {};
  MUST(cuGraphInstantiate(&executable, from, 0));
  const CUresult status = cuGraphExecUpdate(executable, to, &report);
  printf("%s: %s, %d\n", what, name_of(status), report.result);
}

#define UPDATE(...) update(#__VA_ARGS__, __VA_ARGS__)

void updates() {
  set_up();
  UPDATE(filling(4, 8, 1), filling(4, 16, 1));
  UPDATE(filling(4, 8, 1), filling(1, 8, 1));
  UPDATE(filling(4, 8, 1), filling(4, 8, 2));
  UPDATE(filling(4, 8, 2), filling(4, 8, 1));
  UPDATE(filling(4, 8, 2), filling(4, 8, 2));
  UPDATE(filling(4, 8, 2), filling(4, 16, 2));
  UPDATE(filling(4, 8, 2), filling(2, 8, 2));
  UPDATE(filling(4, 8, 2), filling(4, 8, 2, 512));
  UPDATE(copying(8, 1), copying(16, 1));
  UPDATE(copying(8, 1), copying(8, 2));
  UPDATE(copying(8, 2), copying(8, 2));
  UPDATE(copying(8, 2), copying(16, 2));
  UPDATE(copying(8, 1), filling(1, 8, 1));
  UPDATE(launching(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 0), launching(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1));
  UPDATE(launching(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 1), launching(CU_LAUNCH_ATTRIBUTE_COOPERATIVE, 0));
  UPDATE(launching(CU_LAUNCH_ATTRIBUTE_PRIORITY, 0), launching(CU_LAUNCH_ATTRIBUTE_PRIORITY, -1));
  UPDATE(joined_by({}), joined_by({1, 0, 1}));
  MUST(cuGraphInstantiate(&executable, filling(4, 8, 2), 0));
  const auto refill = [](size_t width, size_t height) {
    const CUDA_MEMSET_NODE_PARAMS fill = {memory + 1024, 256, 7, 4, width, height};
    return cuGraphExecMemsetNodeSetParams(executable, node, &fill, context);
  };
  SHOW(refill(8, 2));
  SHOW(refill(4, 2));
  SHOW(refill(16, 2));
  SHOW(refill(8, 1));
  UPDATE(filling(4, 16, 2), filling(4, 8, 2));
  UPDATE(copying(16, 2), copying(8, 2));
}

CUdeviceptr add_allocation(CUgraph to) {
  CUDA_MEM_ALLOC_NODE_PARAMS allocation = {};
  allocation.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
  allocation.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  allocation.bytesize = 64;
  MUST(cuGraphAddMemAllocNode(&node, to, nullptr, 0, &allocation));
  return allocation.dptr;
}

void memory_nodes() {
  set_up();
  CUgraph copy;
  CUgraphExec second;
  graph = new_graph();
  const CUdeviceptr address = add_allocation(graph);
  const CUgraphNode allocation = node;
  SHOW(cuGraphAddMemFreeNode(&node, graph, &allocation, 1, memory));
  SHOW(cuGraphAddMemFreeNode(&node, graph, &allocation, 1, address));
  SHOW(cuGraphAddMemFreeNode(&node, graph, &allocation, 1, address));
  SHOW(cuGraphAddMemFreeNode(&node, new_graph(), nullptr, 0, address));
  SHOW(cuGraphDestroyNode(add_empty(graph)));
  SHOW(cuGraphClone(&copy, graph));
  SHOW(cuGraphAddChildGraphNode(&node, new_graph(), nullptr, 0, graph));
  MUST(cuGraphInstantiate(&executable, graph, 0));
  SHOW(cuGraphInstantiate(&second, graph, 0));

  graph = new_graph();
  const CUdeviceptr kept = add_allocation(graph);
  MUST(cuGraphInstantiate(&executable, graph, 0));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuGraphLaunch(executable, stream));
  SHOW(cuMemFreeAsync(kept, stream));
  SHOW(cuGraphLaunch(executable, stream));
}

CUgraphConditionalHandle new_condition() {
  CUgraphConditionalHandle condition;
  MUST(cuGraphConditionalHandleCreate(&condition, graph = new_graph(), context, 0, CU_GRAPH_COND_ASSIGN_DEFAULT));
  return condition;
}

CUgraph body;

CUresult add_branch(CUgraph to, CUgraphConditionalHandle condition, unsigned bodies = 1) {
  CUgraphNodeParams parameters = {CU_GRAPH_NODE_TYPE_CONDITIONAL};
  parameters.conditional = {condition, CU_GRAPH_COND_TYPE_IF, bodies, nullptr, context};
  const CUresult status = cuGraphAddNode_v2(&node, to, nullptr, nullptr, 0, &parameters);
  if (status == CUDA_SUCCESS) body = parameters.conditional.phGraph_out[0];
  return status;
}

void conditional_nodes() {
  set_up();
  const CUDA_HOST_NODE_PARAMS host = {idle};
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters = {};
  CUgraphConditionalHandle condition = new_condition();
  SHOW(cuGraphInstantiateWithParams(&executable, graph, &parameters));
  VALUE(parameters.result_out);
  SHOW(add_branch(graph, condition, 3));
  SHOW(add_branch(graph, condition));
  SHOW(add_branch(graph, condition));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
  for (const bool is_host : {true, false}) {
    condition = new_condition();
    MUST(add_branch(graph, condition));
    SHOW(is_host ? cuGraphAddHostNode(&node, body, nullptr, 0, &host)
                 : cuGraphAddEventRecordNode(&node, body, nullptr, 0, event));
    SHOW(cuGraphInstantiateWithParams(&executable, graph, &parameters));
    VALUE(parameters.result_out);
  }
}

void nested_conditions() {
  set_up();
  CUgraphConditionalHandle of_top, of_body;
  const CUgraphConditionalHandle outer = new_condition();
  MUST(add_branch(graph, outer));
  const CUgraph middle = body;
  MUST(cuGraphConditionalHandleCreate(&of_top, graph, context, 0, 0));
  SHOW(add_branch(middle, of_top));
  SHOW(cuGraphConditionalHandleCreate(&of_body, middle, context, 0, 0));
  SHOW(add_branch(middle, of_body));
  SHOW(cuGraphInstantiate(&executable, graph, 0));

  CUstreamBatchMemOpParams write = {};
  write.writeValue = {CU_STREAM_MEM_OP_WRITE_VALUE_32, memory};
  const CUDA_BATCH_MEM_OP_NODE_PARAMS batch = {context, 1, &write};
  const CUgraphConditionalHandle condition = new_condition();
  MUST(add_branch(graph, condition));
  SHOW(cuGraphAddBatchMemOpNode(&node, body, nullptr, 0, &batch));
  SHOW(cuGraphInstantiate(&executable, graph, 0));
}

int main() {
  return run_parts({PART(edges), PART(instances), PART(updates), PART(memory_nodes), PART(conditional_nodes),
                    PART(nested_conditions)});
}
