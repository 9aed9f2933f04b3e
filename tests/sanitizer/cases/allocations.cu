// The first argument chooses the case.
#include <cstdio>
#include <string>

// run: copied
__global__ void sum(const int* values, int* total) {
  const int value = values[threadIdx.x];  // FINDS: uninitialised
  atomicAdd(total, value);                // FINDS: uninitialised
}

void copied() {
  int *first = nullptr, *second = nullptr;
  cudaMalloc(&first, 8);
  cudaMalloc(&second, 12);
  cudaMemset(first, 0, 4);
  //+ cudaMemset(first, 0, 8);
  cudaMemset(second, 0, 12);
  cudaMemcpy(second, first, 8, cudaMemcpyDeviceToDevice);
  sum<<<1, 2>>>(second, second + 2);
  cudaFree(first);
  cudaFree(second);
}

// run: masked
__global__ void masked(unsigned* words) {
  //+ words[threadIdx.x] = ~0U;
  words[threadIdx.x] &= threadIdx.x;  // FINDS: uninitialised
}

// run: printed
__global__ void printed(int* value) {
  //+ *value = 0;
  printf("%d\n", *value);  // FINDS: uninitialised
}

// run: leak
void leak() {
  void* memory = nullptr;
  cudaMalloc(&memory, 16);  // FINDS: leak
  //+ cudaFree(memory);
}

// run: heap_leak
__global__ void heap_leak(void** kept) {
  *kept = malloc(16);  // FINDS: leak
  //+ free(*kept);
}

// run: long_copy
void long_copy() {
  int host[8] = {};
  void* memory = nullptr;
  size_t bytes = 8;
  //+ bytes = sizeof host;
  cudaMalloc(&memory, bytes);
  cudaMemcpy(memory, host, sizeof host, cudaMemcpyHostToDevice);  // FINDS: bad-copy
  cudaFree(memory);
}

// run: late_copy
void late_copy() {
  int host = 0;
  void* memory = nullptr;
  cudaMalloc(&memory, 4);                                // FINDS: use-after-free
  cudaFree(memory);                                      // FINDS: use-after-free //-
  cudaMemcpy(memory, &host, 4, cudaMemcpyHostToDevice);  // FINDS: use-after-free
  //+ cudaFree(memory);
}

// run: late_access
__global__ void late_access(int** kept) {
  *kept = static_cast<int*>(malloc(4));      // FINDS: use-after-free
  free(*kept);                               // FINDS: use-after-free //-
  **const_cast<int* volatile*>(kept) = 1;    // FINDS: use-after-free // FINDS: fault
  //+ free(*kept);
}

int main(int, char** arguments) {
  const std::string name = arguments[1];
  void* slot = nullptr;
  cudaMalloc(&slot, 8);
  if (name == "copied") copied();
  if (name == "masked") masked<<<1, 2>>>(static_cast<unsigned*>(slot));
  if (name == "printed") printed<<<1, 1>>>(static_cast<int*>(slot));
  if (name == "leak") leak();
  if (name == "heap_leak") heap_leak<<<1, 1>>>(static_cast<void**>(slot));
  if (name == "long_copy") long_copy();
  if (name == "late_copy") late_copy();
  if (name == "late_access") late_access<<<1, 1>>>(static_cast<int**>(slot));
  cudaDeviceSynchronize();
  cudaFree(slot);
}
