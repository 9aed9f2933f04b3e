// Graphs, built by node and by capture.
#include <future>
#include <thread>

#include "tests/runtime/cuda/program.hpp"

namespace warpemu::cuda {
namespace {

struct Graphs : Program {
  /// They point into the fixture, and last until the next call.
  const KernelNodeParameters* affine_node(std::uint32_t factor, std::uint32_t amount) {
    values = {factor, amount};
    arguments = {values.data(), &values[1], &words};
    kernel = {.function = affine, .grid = {1, 1, 1}, .block = {4, 1, 1}, .arguments = arguments.data()};
    return &kernel;
  }

  NodeHandle add(GraphHandle to, std::uint32_t factor, std::uint32_t amount,
                 const std::vector<NodeHandle>& after = {}) {
    return result_of(cuGraphAddKernelNode_v2, to, after.empty() ? nullptr : after.data(), after.size(),
                     affine_node(factor, amount));
  }

  /// The first word after a launch that starts with it at `start`.
  std::uint32_t run(GraphExecHandle exec, std::uint32_t start = 1) {
    REQUIRE(cuMemsetD32_v2(words, start, 4) == success);
    REQUIRE(cuGraphLaunch(exec, stream) == success);
    return first_word();
  }

  void begin(CaptureMode mode = CaptureMode::global) const {
    REQUIRE(cuStreamBeginCapture_v2(stream, mode) == success);
  }
  Status end() { return cuStreamEndCapture(stream, &graph); }

  GraphHandle graph = result_of(cuGraphCreate, 0);
  std::array<std::uint32_t, 2> values{};
  std::array<void*, 3> arguments{};
  KernelNodeParameters kernel{};
};

GraphExecHandle instantiate(GraphHandle graph, std::uint64_t flags = 0) {
  return result_of(cuGraphInstantiateWithFlags, graph, flags);
}

std::size_t count_nodes(GraphHandle graph) {
  std::size_t count = 0;
  REQUIRE(cuGraphGetNodes(graph, nullptr, &count) == success);
  return count;
}

TEST_CASE_FIXTURE(Graphs, "nodes run in the order of their edges") {
  const NodeHandle last = add(graph, 10, 0);
  const NodeHandle first = add(graph, 1, 2);
  CHECK(cuGraphAddDependencies(graph, &first, &last, 1) == success);
  CHECK(cuGraphAddDependencies(graph, &first, &last, 1) == invalid_value);
  CHECK(run(instantiate(graph)) == 30);

  std::array<NodeHandle, 2> roots{last, last};
  std::size_t count = roots.size();
  CHECK(cuGraphGetRootNodes(graph, roots.data(), &count) == success);
  CHECK(count == 1);
  CHECK(roots == std::array{first, NodeHandle::none});

  GraphExecHandle exec{};
  CHECK(cuGraphAddDependencies(graph, &last, &first, 1) == success);
  CHECK(cuGraphInstantiateWithFlags(&exec, graph, 0) == invalid_value);
  CHECK(cuGraphRemoveDependencies(graph, &first, &last, 1) == success);
  CHECK(run(instantiate(graph)) == 12);
  CHECK(cuGraphDestroyNode(last) == success);
  CHECK(run(instantiate(graph)) == 3);
}

TEST_CASE_FIXTURE(Graphs, "clones, child graphs and executable graphs are snapshots") {
  const NodeHandle doubling = add(graph, 2, 0);
  const GraphHandle parent = result_of(cuGraphClone, graph);
  const NodeHandle twin = result_of(cuGraphNodeFindInClone, doubling, parent);
  const NodeHandle child = result_of(cuGraphAddChildGraphNode, parent, &twin, 1, graph);
  add(parent, 1, 1, {child});
  CHECK(cuGraphKernelNodeSetParams_v2(doubling, affine_node(7, 0)) == success);
  const GraphExecHandle exec = instantiate(parent);
  CHECK(run(exec) == 5);
  CHECK(cuGraphExecChildGraphNodeSetParams(exec, child, graph) == success);
  CHECK(run(exec) == 15);

  KernelNodeParameters read{};
  CHECK(cuGraphKernelNodeGetParams_v2(twin, &read) == success);
  CHECK(read.function == affine);
  CHECK(*static_cast<std::uint32_t*>(read.arguments[0]) == 2);
  Fill fill{};
  CHECK(cuGraphMemsetNodeGetParams(twin, &fill) == invalid_value);
  CHECK(cuGraphDestroy(parent) == success);
  CHECK(run(exec) == 15);
}

TEST_CASE_FIXTURE(Graphs, "an executable graph can be updated while its shape stays") {
  const NodeHandle first = add(graph, 1, 2);
  const NodeHandle second = add(graph, 10, 0, {first});
  const GraphExecHandle exec = instantiate(graph);
  CHECK(cuGraphExecKernelNodeSetParams_v2(exec, first, affine_node(1, 4)) == success);
  CHECK(run(exec) == 50);
  CHECK(cuGraphNodeSetEnabled(exec, second, 0) == success);
  CHECK(run(exec) == 5);
  CHECK(cuGraphNodeSetEnabled(exec, second, 1) == success);

  const GraphHandle other = result_of(cuGraphCreate, 0);
  const NodeHandle root = add(other, 3, 0);
  UpdateReport report{};
  CHECK(cuGraphExecUpdate_v2(exec, other, &report) == graph_update_failure);
  CHECK(report.result == UpdateResult::topology_changed);
  const Fill fill{words, 0, 9, 4, 4, 1};
  const NodeHandle filling = result_of(cuGraphAddMemsetNode, other, &root, 1, &fill, context);
  CHECK(cuGraphExecUpdate_v2(exec, other, &report) == graph_update_failure);
  CHECK(report.result == UpdateResult::node_type_changed);
  CHECK(report.node == filling);
  CHECK(run(instantiate(other)) == 9);
  CHECK(cuGraphDestroyNode(filling) == success);
  add(other, 1, 8, {root});
  CHECK(cuGraphExecUpdate_v2(exec, other, &report) == success);
  CHECK(run(exec) == 11);
}

TEST_CASE_FIXTURE(Graphs, "a capture follows events into other streams, and reads the host's memory at each launch") {
  const StreamHandle side = new_stream();
  const EventHandle event = new_event();
  std::uint32_t input = 0;
  begin();
  CHECK(cuMemcpyHtoDAsync_v2(words, &input, 4, stream) == success);
  CHECK(cuEventRecord(event, stream) == success);
  CHECK(cuStreamWaitEvent(side, event, 0) == success);
  CHECK(launch(3, 0, side) == success);
  CHECK(cuEventRecord(event, side) == success);
  CHECK(cuStreamWaitEvent(stream, event, 0) == success);
  CHECK(launch(1, 1, stream) == success);
  REQUIRE(end() == success);
  CHECK(count_nodes(graph) == 3);
  CHECK(first_word() == 0);
  const GraphExecHandle exec = instantiate(graph);
  input = 7;
  CHECK(run(exec) == 22);
  CHECK(cuEventQuery(event) == invalid_value);
}

TEST_CASE_FIXTURE(Graphs, "what cannot be captured spoils a capture") {
  const EventHandle event = new_event();
  const StreamHandle side = new_stream();
  DeviceAddress address = 0;
  CHECK(cuEventRecord(event, side) == success);
  CHECK(cuStreamBeginCapture_v2(StreamHandle::legacy, CaptureMode::global) == capture_unsupported);
  CHECK(end() == illegal_state);
  begin();
  CHECK(cuStreamBeginCapture_v2(stream, CaptureMode::global) == illegal_state);
  SUBCASE("a wait") { CHECK(cuCtxSynchronize() == capture_unsupported); }
  SUBCASE("a query") { CHECK(cuStreamQuery(stream) == capture_unsupported); }
  SUBCASE("an allocation") { CHECK(cuMemAlloc_v2(&address, 4) == capture_unsupported); }
  SUBCASE("another thread's allocation") {
    std::thread([&] {
      CHECK(cuCtxSetCurrent(context) == success);
      CHECK(cuMemAlloc_v2(&address, 4) == capture_unsupported);
    }).join();
  }
  SUBCASE("a wait for any event") { CHECK(cuEventSynchronize(event) == capture_unsupported); }
  SUBCASE("a bad launch") { CHECK(launch(1, 1, stream, words, 0) == invalid_value); }
  SUBCASE("the legacy stream") { CHECK(launch(1, 1) == capture_implicit); }
  SUBCASE("an event from outside") { CHECK(cuStreamWaitEvent(stream, event, 0) == capture_isolation); }
  SUBCASE("a captured event") {
    CHECK(cuEventRecord(event, stream) == success);
    CHECK(cuEventQuery(event) == captured_event);
  }
  CaptureStatus status{};
  CHECK(cuStreamIsCapturing(stream, &status) == success);
  CHECK(status == CaptureStatus::invalidated);
  CHECK(launch(1, 1, stream) == capture_invalidated);
  CHECK(end() == capture_invalidated);
  CHECK(graph == GraphHandle::none);
  CHECK(launch(1, 2, stream) == success);
  CHECK(first_word() == 2);
}

TEST_CASE_FIXTURE(Graphs, "a capture must end where it began, with all its streams joined") {
  const EventHandle event = new_event();
  const StreamHandle side = new_stream();
  begin(CaptureMode::relaxed);
  CHECK(result_of(cuMemAlloc_v2, 4) != 0);
  CHECK(cuEventRecord(event, stream) == success);
  CHECK(cuStreamWaitEvent(side, event, 0) == success);
  CHECK(launch(1, 1, side) == success);
  SUBCASE("unjoined") { CHECK(end() == capture_unjoined); }
  SUBCASE("elsewhere") {
    CHECK(cuStreamEndCapture(side, &graph) == capture_unmatched);
    CHECK(end() == capture_invalidated);
  }
  CHECK(cuStreamSynchronize(side) == success);
}

TEST_CASE_FIXTURE(Graphs, "a graph's memory has one address, and must be freed between launches") {
  begin();
  const DeviceAddress scratch = result_of(cuMemAllocAsync, 16, stream);
  CHECK(cuMemcpyDtoDAsync_v2(scratch, words, 16, stream) == success);
  CHECK(launch(4, 0, stream, scratch) == success);
  CHECK(cuMemcpyDtoDAsync_v2(words, scratch, 16, stream) == success);
  SUBCASE("by the graph") {
    CHECK(cuMemFreeAsync(scratch, stream) == success);
    REQUIRE(end() == success);
    const GraphExecHandle exec = instantiate(graph);
    CHECK(run(exec, run(exec)) == 16);
  }
  SUBCASE("by the program") {
    REQUIRE(end() == success);
    const GraphExecHandle exec = instantiate(graph);
    CHECK(run(exec) == 4);
    CHECK(cuGraphLaunch(exec, stream) == invalid_value);
    CHECK(cuMemFree_v2(scratch) == success);
    CHECK(run(exec, 2) == 8);
    CHECK(cuMemFree_v2(scratch) == success);
  }
  SUBCASE("by the next launch") {
    REQUIRE(end() == success);
    const GraphExecHandle exec = instantiate(graph, graph_frees_on_launch);
    CHECK(run(exec, run(exec)) == 16);
    CHECK(cuGraphExecDestroy(exec) == success);
    CHECK(download(scratch, 1) == Words{16});
    CHECK(cuMemFreeAsync(scratch, stream) == success);
  }
  GraphHandle clone{};
  CHECK(cuGraphClone(&clone, graph) == not_supported);
}

TEST_CASE_FIXTURE(Graphs, "a user object lives until the last launch that has it is over") {
  std::promise<void> destruction;
  const std::future<void> destroyed = destruction.get_future();
  const HostCallback destroy = [](void* data) { static_cast<std::promise<void>*>(data)->set_value(); };
  const UserObjectHandle object = result_of(cuUserObjectCreate, &destruction, destroy, 1, 1);
  add(graph, 1, 1);
  CHECK(cuGraphRetainUserObject(graph, object, 1, 1) == success);
  const GraphExecHandle exec = instantiate(graph);
  CHECK(run(exec) == 2);
  block(stream);
  CHECK(cuGraphLaunch(exec, stream) == success);
  CHECK(cuGraphDestroy(graph) == success);
  CHECK(cuGraphExecDestroy(exec) == success);
  CHECK(destroyed.wait_for(std::chrono::milliseconds(10)) == std::future_status::timeout);
  release();
  CHECK(first_word() == 3);
  CHECK(destroyed.wait_for(std::chrono::seconds(10)) == std::future_status::ready);
}

TEST_CASE_FIXTURE(Graphs, "kernels steer conditional nodes") {
  // Sets the condition to how far the first word is below 100.
  module = result_of(cuModuleLoadData, R"(
    .version 8.3
    .target sm_90
    .address_size 64
    .extern .func cudaGraphSetConditional(.param .b64 handle, .param .b32 value);
    .visible .entry steer(.param .u64 condition, .param .u64 word) {
      .reg .u64 address; .reg .s32 rest; .param .b64 handle; .param .b32 value;
      ld.param.u64 address, [word]; ld.global.s32 rest, [address]; sub.s32 rest, 100, rest; max.s32 rest, rest, 0;
      ld.param.u64 address, [condition]; st.param.b64 [handle], address; st.param.b32 [value], rest;
      call cudaGraphSetConditional, (handle, value);
    })");
  DeviceAddress condition = result_of(cuGraphConditionalHandleCreate, graph, context, 1, 1);
  std::array<void*, 2> pointers{&condition, &words};
  const KernelNodeParameters steer{function("steer"), {1, 1, 1}, {1, 1, 1}, 0, pointers.data()};
  const auto add_conditional = [&](ConditionalType type, unsigned count, const NodeHandle* after) {
    NodeParameters parameters{.type = NodeType::conditional, .padding = {}};
    parameters.conditional = {condition, type, count, nullptr, context};
    std::ignore = result_of(cuGraphAddNode, graph, after, after != nullptr ? 1 : 0, &parameters);
    return parameters.conditional.bodies;
  };
  SUBCASE("while") {
    const GraphHandle body = *add_conditional(ConditionalType::repeat, 1, nullptr);
    const NodeHandle doubling = add(body, 2, 0);
    std::ignore = result_of(cuGraphAddKernelNode_v2, body, &doubling, 1, &steer);
    const GraphExecHandle exec = instantiate(graph);
    CHECK(run(exec, 3) == 192);
    CHECK(run(exec, 500) == 1000);
  }
  SUBCASE("if and switch") {
    const NodeHandle steering = result_of(cuGraphAddKernelNode_v2, graph, nullptr, 0, &steer);
    ConditionalType type{};
    Words expected;
    SUBCASE("if") { type = ConditionalType::branch, expected = {2, 1, 1}; }
    SUBCASE("switch") { type = ConditionalType::choose, expected = {1, 2, 98}; }
    const GraphHandle* const bodies = add_conditional(type, 2, &steering);
    add(bodies[0], 0, 1);
    add(bodies[1], 0, 2);
    const GraphExecHandle exec = instantiate(graph);
    CHECK(Words{run(exec, 100), run(exec, 99), run(exec, 98)} == expected);
  }
}

}  // namespace

}  // namespace warpemu::cuda
