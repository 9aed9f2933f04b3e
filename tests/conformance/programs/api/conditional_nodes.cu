// nvcc:
// A loop in a graph, with an if-else and a switch in its body: the Collatz steps from 27.
// The expected output is not a recording: it follows from the API reference.
#include <cstdio>

#include "../common.cuh"

__managed__ int number, peak, steps, remainders[3];

using Condition = cudaGraphConditionalHandle;
__global__ void inspect(Condition odd) { cudaGraphSetConditional(odd, number % 2); }
__global__ void triple(Condition) { peak = max(peak, number = 3 * number + 1); }
__global__ void halve(Condition) { number /= 2; }
__global__ void classify(Condition remainder) { cudaGraphSetConditional(remainder, number % 3); }
template <int Remainder>
__global__ void count(Condition) {
  ++remainders[Remainder];
}
__global__ void finish_step(Condition again) { ++steps, cudaGraphSetConditional(again, number != 1); }

// Adds each node after the one before.
struct Chain {
  void add(cudaGraphNodeParams& parameters) {
    cudaGraphNode_t before = last;
#if CUDART_VERSION >= 13000
    CK(cudaGraphAddNode(&last, graph, &before, nullptr, before != nullptr, &parameters));
#else
    CK(cudaGraphAddNode(&last, graph, &before, before != nullptr, &parameters));
#endif
  }

  void launch(void (*kernel)(Condition), Condition condition = 0) {
    void* arguments[] = {&condition};
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeKernel};
    parameters.kernel.func = (void*)kernel;
    parameters.kernel.gridDim = parameters.kernel.blockDim = dim3(1);
    parameters.kernel.kernelParams = arguments;
    add(parameters);
  }

  cudaGraph_t* branch(Condition condition, cudaGraphConditionalNodeType type, unsigned bodies) {
    cudaGraphNodeParams parameters = {cudaGraphNodeTypeConditional};
    parameters.conditional = {condition, type, bodies};
    add(parameters);
    return parameters.conditional.phGraph_out;
  }

  cudaGraph_t graph;
  cudaGraphNode_t last;
};

int main() {
  Chain outer = {};
  Condition again, odd, remainder;
  CK(cudaGraphCreate(&outer.graph, 0));
  CK(cudaGraphConditionalHandleCreate(&again, outer.graph, 1, cudaGraphCondAssignDefault));
  Chain step = {outer.branch(again, cudaGraphCondTypeWhile, 1)[0]};
  CK(cudaGraphConditionalHandleCreate(&odd, step.graph));
  CK(cudaGraphConditionalHandleCreate(&remainder, step.graph));
  step.launch(inspect, odd);
  cudaGraph_t* sides = step.branch(odd, cudaGraphCondTypeIf, 2);
  Chain{sides[0]}.launch(triple);
  Chain{sides[1]}.launch(halve);
  step.launch(classify, remainder);
  cudaGraph_t* cases = step.branch(remainder, cudaGraphCondTypeSwitch, 3);
  Chain{cases[0]}.launch(count<0>);
  Chain{cases[1]}.launch(count<1>);
  Chain{cases[2]}.launch(count<2>);
  step.launch(finish_step, again);

  cudaGraphExec_t executable;
  CK(cudaGraphInstantiate(&executable, outer.graph));
  for (int start : {27, 6}) {
    number = start;
    peak = steps = remainders[0] = remainders[1] = remainders[2] = 0;
    CK(cudaGraphLaunch(executable, 0));
    CK(cudaDeviceSynchronize());
    printf("%d: %d steps, peak %d, remainders %d %d %d\n", start, steps, peak, remainders[0], remainders[1],
           remainders[2]);
  }
}
