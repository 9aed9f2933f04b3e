// Heat spreads round a ring. Each MPI rank keeps an arc of it on a device of its own, and trades the cells at its ends
// with its neighbours after every step. Rank 0 checks the result against the same sums on the host.
//
//     nvcc -cudart shared -lineinfo -ccbin mpicxx heat.cu -o heat
//     mpirun -n 4 warpemu exec --device-count 4 --reports reports.txt ./heat
//
// `./heat 2` makes rank 2 launch its kernel over one cell too many. The fault is then in reports.2.txt.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

constexpr int cells = 1000;  // in an arc
constexpr int steps = 50;
constexpr int block = 256;

__host__ __device__ int blend(int left, int middle, int right) { return (left + 2 * middle + right) / 4; }

// Cells 1 to n are the rank's own. Cells 0 and n + 1 are copies of its neighbours'.
__global__ void spread(const int* now, int* next, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x + 1;
  if (i <= n) next[i] = blend(now[i - 1], now[i], now[i + 1]);
}

void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "heat: %s\n", cudaGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// MPI cannot read device memory, so the cell goes through the host.
void pass_on(const int* outgoing, int to, int* incoming, int from) {
  int cell = 0;
  check(cudaMemcpy(&cell, outgoing, sizeof cell, cudaMemcpyDeviceToHost));
  MPI_Sendrecv_replace(&cell, 1, MPI_INT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  check(cudaMemcpy(incoming, &cell, sizeof cell, cudaMemcpyHostToDevice));
}

std::vector<int> spread_on_host(std::vector<int> ring) {
  const size_t n = ring.size();
  std::vector<int> next(n);
  for (int step = 0; step < steps; ++step) {
    for (size_t i = 0; i < n; ++i) next[i] = blend(ring[(i + n - 1) % n], ring[i], ring[(i + 1) % n]);
    ring.swap(next);
  }
  return ring;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0, devices = 0, device = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  check(cudaGetDeviceCount(&devices));
  check(cudaSetDevice(rank % devices));
  check(cudaGetDevice(&device));

  // One hot cell at the start of each arc, so that heat has to cross between ranks.
  std::vector<int> start(cells * ranks);
  for (int r = 0; r < ranks; ++r) start[r * cells] = 1000000 * (r + 1);

  int *now = nullptr, *next = nullptr;
  check(cudaMalloc(&now, (cells + 2) * sizeof(int)));
  check(cudaMalloc(&next, (cells + 2) * sizeof(int)));
  check(cudaMemcpy(now + 1, &start[rank * cells], cells * sizeof(int), cudaMemcpyHostToDevice));

  const int n = argc > 1 && atoi(argv[1]) == rank ? cells + 1 : cells;
  const int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  for (int step = 0; step < steps; ++step) {
    pass_on(now + 1, left, now + cells + 1, right);
    pass_on(now + cells, right, now, left);
    spread<<<(n + block - 1) / block, block>>>(now, next, n);
    std::swap(now, next);
  }

  std::vector<int> arc(cells), ring(start.size()), used(ranks);
  check(cudaMemcpy(arc.data(), now + 1, cells * sizeof(int), cudaMemcpyDeviceToHost));
  MPI_Gather(arc.data(), cells, MPI_INT, ring.data(), cells, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Gather(&device, 1, MPI_INT, used.data(), 1, MPI_INT, 0, MPI_COMM_WORLD);
  MPI_Finalize();
  if (rank != 0) return 0;

  for (int r = 0; r < ranks; ++r) printf("rank %d ran on device %d\n", r, used[r]);
  const bool agrees = ring == spread_on_host(start);
  printf("%zu cells after %d steps: %s\n", ring.size(), steps, agrees ? "as on the host" : "WRONG");
  return agrees ? 0 : 1;
}
