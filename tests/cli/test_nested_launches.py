"""nvcc's PTX for both generations of the device runtime. The error codes are those of CUDA's documentation."""

import shutil

import numpy as np
from harness import KERNELS, ProgramTest

SCHEDULES = ["--threads 1", "--threads 16", *(f"--schedule-seed {seed}" for seed in range(6))]

INVALID_VALUE = 1
MEMORY_ALLOCATION = 2
INVALID_CONFIGURATION = 9
MAX_DEPTH_EXCEEDED = 65
SYNC_DEPTH_EXCEEDED = 68
PENDING_COUNT_EXCEEDED = 69
INVALID_DEVICE_FUNCTION = 98
INVALID_DEVICE = 101
UNSUPPORTED_LIMIT = 215
INVALID_RESOURCE_HANDLE = 400


class RuntimeTest(ProgramTest):
    generation = 2

    def setUp(self) -> None:
        super().setUp()
        shutil.copy(KERNELS.with_name("nested") / f"runtime.cdp{self.generation}.ptx", "r.ptx")

    def gives(self, kernel: str, expected: list[int], options: str = "--args out") -> None:
        run = f"run r.ptx --kernel {kernel} --buffer out=s32:{len(expected)} --print out {options}"
        for schedule in SCHEDULES:
            values = self.warpemu(f"{run} {schedule}").stdout.split()[2:]
            self.assertEqual([*map(int, values)], expected, schedule)


class Common(RuntimeTest):
    def test_streams_and_events(self) -> None:
        self.gives("streams", [123, 1234, 0])

    def test_a_launch_from_a_parameter_buffer(self) -> None:
        self.gives("launch_by_hand", [7, 0])

    def test_copies_and_fills_keep_their_place_in_a_stream(self) -> None:
        self.gives("copies", [0x01010105, 0x01010101, 0x01010104, 0x01010101])

    def test_copies_and_fills_in_two_and_three_dimensions(self) -> None:
        source, target = np.arange(120).reshape(4, 5, 6), np.zeros((6, 4, 8), int)
        target[0, 0:2, 1:4] = source[0, 1:3, 1:4]
        target[0, 2:4, 4:8] = 200
        target[1:3, 1:4, 3:7] = source[1:3, 2:5, 1:5]
        target[3:6, 0:2, 1:3] = 201
        np.save("want.npy", target)
        self.warpemu(
            "run r.ptx --kernel boxes --buffer a=u8:120:iota --buffer b=u8:6x4x8 --args a,b --expect b=want.npy"
        )

    def test_children_share_the_heap(self) -> None:
        self.gives("heap", [sum(i * i for i in range(size)) for size in (10, 20, 30)], "--args out --block 3")

    def test_the_heap_has_a_limit(self) -> None:
        self.gives("heap_limit", [0, MEMORY_ALLOCATION, 0, 0], "--args out,5000000")
        self.gives("heap_limit", [0, 0, 0, 0], "--args out,5000000 --heap-bytes 11000000")

    def test_each_thread_has_its_own_last_error(self) -> None:
        errors = [0, 0, 0, INVALID_CONFIGURATION, INVALID_CONFIGURATION, 0]
        self.gives("own_errors", [20, *errors * 20], "--args out --block 40")

    def test_misuse_is_an_error_code(self) -> None:
        # An H200 makes a stream with the default flags, which the documentation forbids.
        self.gives("misuse", [0] + [INVALID_VALUE] * 5 + [INVALID_RESOURCE_HANDLE])

    def test_queries(self) -> None:
        # An H100 has 132 multiprocessors, each for 2048 threads and 228 KiB, of which a block takes 1 KiB more.
        device = [0, 1, 13000, 132, 9, 77, 1 << 23, 0]
        kernels = [40000, 256, 75, 2048 // 512, 228 * 1024 // (40000 + 5000 + 1024), 0]
        errors = [INVALID_DEVICE, INVALID_VALUE, UNSUPPORTED_LIMIT, INVALID_DEVICE_FUNCTION]
        self.gives("queries", device + kernels + errors, "--args out --pending-launches 77")

    def test_error_texts(self) -> None:
        texts = "run r.ptx --kernel error_texts --args"
        self.prints(f"{texts} 9", "cudaErrorInvalidConfiguration: invalid configuration argument")
        self.prints(f"{texts} -5", "unrecognized error code: unrecognized error code")

    def test_a_child_cannot_use_its_parents_own_memory(self) -> None:
        for is_shared, space in enumerate(("local", "shared")):
            run = f"run r.ptx --kernel pass_own_memory --buffer place=u64:1 --args place,{is_shared}"
            self.fails(run, f"{space} memory of another grid", "in kernel 'append'", status=1)


class CommonInFirstGeneration(Common):
    generation = 1


class FirstGeneration(RuntimeTest):
    generation = 1

    def test_a_kernel_waits_for_its_descendants(self) -> None:
        self.gives("wait_for_children", [6, 0, 0], "--args out,1,3")

    def test_waiting_has_a_depth_limit(self) -> None:
        self.gives("wait_for_children", [10, 0, 0, SYNC_DEPTH_EXCEEDED, SYNC_DEPTH_EXCEEDED], "--args out,1,5")
        self.gives("wait_for_children", [10, 0, 0, 0, 0], "--args out,1,5 --sync-depth 4")

    def test_nesting_stops_at_24_levels(self) -> None:
        self.gives("descend", [24, MAX_DEPTH_EXCEEDED], "--args out,1")

    def test_a_full_pool_refuses_nothing(self) -> None:
        self.gives("flood", [300, 300, 0], "--args out,300 --pending-launches 10")


class SecondGeneration(RuntimeTest):
    def test_tail_launches(self) -> None:
        self.gives("tails", [12345])

    def test_fire_and_forget_launches_overlap(self) -> None:
        self.gives("fire_and_forget", [2])

    def test_the_pool_has_a_limit(self) -> None:
        self.gives("flood", [2048, 2048, PENDING_COUNT_EXCEEDED], "--args out,2100")
        self.gives("flood", [2100, 2100, 0], "--args out,2100 --pending-launches 2100")

    def test_the_pool_ends_an_endless_recursion(self) -> None:
        self.gives("descend", [101, PENDING_COUNT_EXCEEDED], "--args out,1 --pending-launches 100")
