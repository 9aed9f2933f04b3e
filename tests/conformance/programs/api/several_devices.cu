// nvcc:
// Two devices: each has its own variables and memory, each thread its own current device, and they copy and share.
// The expected output is not a recording: it follows from the API reference.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "show.cuh"

__device__ int launches;
__managed__ int everywhere;

__global__ void add(int* cells, int amount) {
  cells[threadIdx.x] += amount;
  if (threadIdx.x == 0) ++launches, ++everywhere;
}

int current() {
  int device = -1;
  CK(cudaGetDevice(&device));
  return device;
}

int launches_on(int device) {
  int count = -1;
  CK(cudaSetDevice(device));
  CK(cudaMemcpyFromSymbol(&count, launches, 4));
  return count;
}

void print(const char* what, const int* cells) {
  int host[4];
  CK(cudaMemcpy(host, cells, 16, cudaMemcpyDefault));
  printf("%s: %d %d %d %d\n", what, host[0], host[1], host[2], host[3]);
}

int main() {
  setenv("WARPEMU_DEVICE_COUNT", "2", 1);
  int *cells[2], start[4] = {1, 2, 3, 4}, can;
  cudaStream_t streams[2];
  for (int device = 0; device < 2; ++device) {
    CK(cudaSetDevice(device));
    CK(cudaMalloc(&cells[device], 16));
    CK(cudaStreamCreate(&streams[device]));
  }
  SHOW(cudaSetDevice(2));
  std::thread([] { printf("a new thread starts on %d\n", current()); }).join();
  cudaPointerAttributes first;
  CK(cudaPointerGetAttributes(&first, cells[0]));
  printf("this one stays on %d, and the first cells are on %d\n", current(), first.device);

  cudaEvent_t added;
  CK(cudaSetDevice(0));
  CK(cudaEventCreate(&added));
  CK(cudaMemcpy(cells[0], start, 16, cudaMemcpyHostToDevice));
  add<<<1, 4, 0, streams[0]>>>(cells[0], 10);
  SHOW(cudaEventRecord(added, streams[1]));
  CK(cudaEventRecord(added, streams[0]));
  CK(cudaSetDevice(1));
  CK(cudaStreamWaitEvent(streams[1], added));
  CK(cudaMemcpyPeerAsync(cells[1], 1, cells[0], 0, 16, streams[1]));
  add<<<1, 4, 0, streams[1]>>>(cells[1], 100);
  print("after both", cells[1]);

  cudaMemcpy3DPeerParms column = {};
  column.srcPtr = make_cudaPitchedPtr(cells[1], 8, 8, 2);
  column.srcDevice = 1;
  column.dstPtr = make_cudaPitchedPtr(cells[0], 8, 8, 2);
  column.dstPos = make_cudaPos(4, 0, 0);
  column.extent = make_cudaExtent(4, 2, 1);
  CK(cudaMemcpy3DPeer(&column));
  print("a column copied back", cells[0]);

  CK(cudaDeviceCanAccessPeer(&can, 1, 0));
  printf("peers: %d\n", can);
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  add<<<1, 4>>>(cells[0], 1000);
  print("written by the peer", cells[0]);
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaDeviceDisablePeerAccess(0));

  for (int device = 0; device < 2; ++device) printf("launches on %d: %d\n", device, launches_on(device));
  printf("in all: %d\n", everywhere);
  CK(cudaDeviceReset());
  printf("still on %d after its reset\n", current());
  for (int device = 0; device < 2; ++device) printf("launches on %d: %d\n", device, launches_on(device));
  print("the other's memory is untouched", cells[0]);
}
