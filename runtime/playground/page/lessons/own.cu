// This is yours. It is kept in this browser.
__global__ void kernel(unsigned* out) {
    unsigned steps = 0;
    for (unsigned x = threadIdx.x + 1; x != 1; ++steps) {
        x = x % 2 ? 3 * x + 1 : x / 2;
    }
    out[threadIdx.x] = steps;
}
