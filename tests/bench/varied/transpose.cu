// Transposes a matrix through padded tiles in shared memory, whose columns are read with a stride.
#define TILE 32
#define ROWS 8  // of threads in a block

KERNEL transpose(OUT(float) transposed, IN(float) matrix, int width, int height) {
  SHARED float tile[TILE][TILE + 1];
  int left = BLOCK_X * TILE, top = BLOCK_Y * TILE;
#pragma unroll
  for (int k = 0; k < TILE; k += ROWS)
    tile[THREAD_Y + k][THREAD_X] = matrix[(top + THREAD_Y + k) * width + left + THREAD_X];
  BARRIER();
#pragma unroll
  for (int k = 0; k < TILE; k += ROWS)
    transposed[(left + THREAD_Y + k) * height + top + THREAD_X] = tile[THREAD_X][THREAD_Y + k];
}
