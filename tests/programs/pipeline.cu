// Three streams each copy a mebibyte in, work on it and copy it out. The argument says how they are queued.
#include <cstdio>
#include <string>

constexpr int streams = 3;
constexpr int words = 1 << 18;

__global__ void stir(unsigned* values, int rounds) {
  unsigned value = values[threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < rounds; ++round) value = 5 * value + 1;
  values[threadIdx.x] = value;
}

int main(int, char** arguments) {
  const std::string mode = arguments[1];
  cudaStream_t stream[streams];
  cudaEvent_t done;
  unsigned *host, *device;
  cudaEventCreate(&done);
  cudaMallocHost(&host, 4 * streams * words);
  cudaMalloc(&device, 4 * streams * words);
  for (cudaStream_t& one : stream) cudaStreamCreate(&one);
  if (mode == "graph") {
    cudaStreamBeginCapture(stream[0], cudaStreamCaptureModeGlobal);
    cudaEventRecord(done, stream[0]);
  }
  for (int i = 0; i < streams; ++i) {
    if (i != 0 && (mode == "events" || mode == "graph")) cudaStreamWaitEvent(stream[i], done);
    cudaMemcpyAsync(device + i * words, host + i * words, 4 * words, cudaMemcpyHostToDevice, stream[i]);
    stir<<<1, 1024, 0, mode == "legacy" ? cudaStreamLegacy : stream[i]>>>(device + i * words, 400 * (i + 1));
    cudaMemcpyAsync(host + i * words, device + i * words, 4 * words, cudaMemcpyDeviceToHost, stream[i]);
    if (mode == "events") cudaEventRecord(done, stream[i]);
    if (mode == "waits") cudaStreamSynchronize(stream[i]);
  }
  if (mode == "graph") {
    for (int i = 1; i < streams; ++i) {
      cudaEventRecord(done, stream[i]);
      cudaStreamWaitEvent(stream[0], done);
    }
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamEndCapture(stream[0], &graph);
    cudaGraphInstantiate(&ready, graph);
    cudaGraphLaunch(ready, stream[0]);
  }
  const cudaError_t status = cudaDeviceSynchronize();
  cudaDeviceProp properties;
  cudaGetDeviceProperties(&properties, 0);
  std::printf("%s, ECC %d\n", cudaGetErrorName(status), properties.ECCEnabled);
}
