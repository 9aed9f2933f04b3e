// C = A * B through tiles in shared memory, for blocks of 16 x 16 threads.
constexpr unsigned tile = 16;

extern "C" __global__ void matrix_product(const float* a, const float* b, float* c, unsigned rows, unsigned depth,
                                          unsigned columns) {
  __shared__ float a_tile[tile][tile];
  __shared__ float b_tile[tile][tile];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  const unsigned row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  float sum = 0;
  for (unsigned start = 0; start < depth; start += tile) {
    a_tile[y][x] = row < rows && start + x < depth ? a[row * depth + start + x] : 0;
    b_tile[y][x] = column < columns && start + y < depth ? b[(start + y) * columns + column] : 0;
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
  if (row < rows && column < columns) c[row * columns + column] = sum;
}
