// Races between the host's streams. The argument chooses the case.
#include <string>

__global__ void twice(const int* from, int* to) { to[threadIdx.x] = 2 * from[threadIdx.x]; }

constexpr int count = 64;
int* data;
int* result;
cudaStream_t first;
cudaStream_t second;

// run: event
__global__ void fill(int* to, int value) {
  to[threadIdx.x] = value;  // FINDS: stream-race
}

// The second fill must wait for the kernel that reads the first.
void without_event() {
  cudaEvent_t filled;
  cudaEventCreate(&filled);
  fill<<<1, count, 0, first>>>(data, 1);
  cudaEventRecord(filled, first);
  cudaStreamWaitEvent(second, filled);
  twice<<<1, count, 0, second>>>(data, result);
  cudaEventRecord(filled, second);
  //+ cudaStreamWaitEvent(first, filled);
  fill<<<1, count, 0, first>>>(data, 2);
  cudaEventDestroy(filled);
}

// run: copy
__global__ void negate(int* values) {
  values[threadIdx.x] = -values[threadIdx.x];  // FINDS: stream-race
}

void early_copy() {
  negate<<<1, count, 0, first>>>(data);
  //+ cudaStreamSynchronize(first);
  cudaMemcpyAsync(result, data, count * sizeof(int), cudaMemcpyDeviceToDevice, second);
}

// run: default
__global__ void clear(int* values) {
  values[threadIdx.x] = 0;  // FINDS: stream-race
}

// Only a blocking stream waits for the default one.
void past_default_stream() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);  //-
  //+ cudaStreamCreate(&stream);
  clear<<<1, count>>>(data);
  twice<<<1, count, 0, stream>>>(data, result);
  cudaStreamDestroy(stream);
}

int main(int, char** arguments) {
  cudaMalloc(&data, count * sizeof(int));
  cudaMalloc(&result, count * sizeof(int));
  cudaMemset(data, 1, count * sizeof(int));
  cudaDeviceSynchronize();
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  const std::string name = arguments[1];
  (name == "event" ? without_event : name == "copy" ? early_copy : past_default_stream)();
  cudaFree(data);
  cudaFree(result);
}
