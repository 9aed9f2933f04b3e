#include "runtime/cli/job/launch_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "runtime/api/input_file.hpp"
#include "runtime/api/settings.hpp"
#include "runtime/cli/job/document.hpp"
#include "runtime/cli/job/images.hpp"
#include "runtime/cli/text.hpp"

namespace warpemu::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t format_version = 1;

constexpr auto plain_top_keys = std::to_array<std::string_view>({"version", "ptx", "seed", "print"});

void check_keys(const Node& table, const std::vector<std::string_view>& known) {
  for (const Node& entry : table.entries()) {
    if (std::ranges::find(known, entry.key()) != known.end()) continue;
    if (std::ranges::find(plain_top_keys, entry.key()) != plain_top_keys.end()) {
      entry.key_origin().fail(fmt::format("'{}' must stand above the first [table]", entry.key()));
    }
    entry.key_origin().blame([&] { refuse_unknown("key", entry.key(), known); });
  }
}

/// A later version's keys must not be reported as typing mistakes, so this comes first.
void check_version(const Node& root) {
  const Node* version = root.find("version");
  if (version == nullptr) root.origin().fail(fmt::format("a launch file starts with: version = {}", format_version));
  if (version->count() != format_version) {
    version->origin().fail(fmt::format("this warpemu reads launch files of version {} only", format_version));
  }
}

std::span<const Node> entries_of(const Node& table, std::string_view key) {
  const Node* section = table.find(key);
  return section == nullptr ? std::span<const Node>() : section->entries();
}

Shape read_extents(const Node& node) {
  Shape extents;
  for (const Node& extent : node.one_or_more()) extents.push_back(extent.count());
  return extents;
}

Dim3 read_dim3(const Node& node, std::uint32_t rest) {
  const Shape extents = read_extents(node);
  return node.origin().blame([&] { return to_dim3(extents, rest); });
}

/// Gathers the values of a list that is nested to `shape`.
void flatten(const Node& node, std::span<const std::uint64_t> shape, List& list) {
  if (shape.empty()) {
    if (classify_literal(node.scalar()) == Literal::none) node.origin().fail(quote(node.scalar()) + " is not a number");
    list.values.push_back(node.scalar());
    return;
  }
  if (node.items().size() != shape[0]) {
    node.origin().fail(
        fmt::format("this row has {}, but the first has {}", counted(node.items().size(), "value"), shape[0]));
  }
  for (const Node& item : node.items()) flatten(item, shape.subspan(1), list);
}

std::string read_argument(const Node& node) {
  if (!node.is(Node::Kind::list)) return std::string(trim(node.scalar()));
  std::string fields;
  for (const Node& field : node.items()) fields += (fields.empty() ? "" : ",") + read_argument(field);
  return "{" + fields + "}";
}

Selection read_selection(const Node& node) { return parse_selection(node.string(), node.origin()); }

const std::string& read_name(const Node& node) {
  if (node.scalar().empty()) node.origin().fail("a name cannot be empty");
  return node.scalar();
}

Order read_order(const Node& table) {
  Order order;
  if (const Node* stream = table.find("stream")) order.stream = read_name(*stream);
  if (const Node* record = table.find("record")) order.record = read_name(*record);
  if (const Node* waits = table.find("wait")) {
    for (const Node& event : waits->one_or_more()) order.waits.push_back({read_name(event), event.origin()});
  }
  return order;
}

Launch read_launch(const Node& table) {
  Launch launch{.order = read_order(table), .origin = table.origin()};
  if (const Node* copy = table.find("copy")) {
    check_keys(table, {"copy", "stream", "wait", "record"});
    check_keys(*copy, {"from", "to"});
    launch.copy = {read_selection(copy->at("from")), read_selection(copy->at("to"))};
    return launch;
  }
  check_keys(table, {"kernel", "grid", "block", "cluster", "cooperative", "shared", "args", "copy", "stream", "wait",
                     "record"});
  if (const Node* kernel = table.find("kernel")) launch.kernel = {kernel->string(), kernel->origin()};
  if (const Node* grid = table.find("grid")) launch.shape.grid = read_dim3(*grid, 1);
  if (const Node* block = table.find("block")) launch.shape.block = read_dim3(*block, 1);
  if (const Node* cluster = table.find("cluster")) launch.shape.cluster = read_dim3(*cluster, 1);
  if (const Node* cooperative = table.find("cooperative")) launch.shape.cooperative = cooperative->boolean();
  if (const Node* shared = table.find("shared")) launch.shape.shared_bytes = shared->count();
  if (const Node* arguments = table.find("args")) {
    for (const Node& argument : arguments->items())
      launch.arguments.push_back({read_argument(argument), argument.origin()});
  }
  return launch;
}

void read_options(const Node& table, const fs::path& folder, const fs::path& results_folder, Options& options) {
  std::vector<std::string_view> names;
  for (const internal::Setting& setting : internal::settings()) names.push_back(setting.option);
  check_keys(table, names);
  for (const internal::Setting& setting : internal::settings()) {
    const Node* node = table.find(setting.option);
    if (node == nullptr) continue;
    const std::string& value = node->scalar();
    const fs::path path = (setting.output != nullptr ? results_folder : folder) / value;
    node->origin().blame([&] { setting.apply(options, setting.names_file(value) ? path.string() : value); });
  }
}

Tolerance read_tolerance(const Node& table) {
  Tolerance tolerance;
  for (const std::string_view kind : tolerance_kinds) {
    if (const Node* node = table.find(kind))
      node->origin().blame([&] { set_tolerance(tolerance, kind, node->scalar()); });
  }
  return tolerance;
}

ExpectedFault read_expected_fault(const Node& table) {
  check_keys(table, {"kind", "line", "block", "thread", "message"});
  const Node& kind = table.at("kind");
  ExpectedFault fault{.kind = kind.origin().blame([&] { return fault_kind(kind.string()); })};
  if (const Node* line = table.find("line")) fault.line = line->count();
  if (const Node* block = table.find("block")) fault.block = read_dim3(*block, 0);
  if (const Node* thread = table.find("thread")) fault.thread = read_dim3(*thread, 0);
  if (const Node* message = table.find("message")) fault.message = message->string();
  return fault;
}

/// Reads the parts that may name other files.
class Reader {
 public:
  explicit Reader(fs::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] Declaration read_declaration(const Node& node) const {
    if (node.is(Node::Kind::table)) check_keys(node, {"type", "shape", "values"});
    return {node.key(), read_array_spec(node), node.origin()};
  }

  [[nodiscard]] Declaration read_buffer(const Node& node) const {
    node.key_origin().blame([&] { check_buffer_name(node.key()); });
    if (!node.is(Node::Kind::table)) return read_declaration(node);
    check_keys(node, {"type", "shape", "values", "address"});
    const Node* address = node.find("address");
    return {node.key(), read_array_spec(node), node.origin(),
            address != nullptr ? std::optional(address->count()) : std::nullopt};
  }

  [[nodiscard]] Expectation read_expectation(const Node& node) const {
    Expectation expectation{.selection = parse_selection(node.key(), node.key_origin())};
    if (node.is(Node::Kind::table)) {
      check_keys(node, {"values", "type", "atol", "rtol", "ulps"});
      expectation.tolerance = read_tolerance(node);
    }
    expectation.values = read_array_spec(node);
    return expectation;
  }

  [[nodiscard]] ExpectedOutput read_expected_output(const Node& table) const {
    check_keys(table, {"text", "file", "any-order"});
    const Node* text = table.find("text");
    const Node* file = table.find("file");
    if ((text == nullptr) == (file == nullptr)) table.origin().fail("give either 'text' or 'file'");
    const Node* any_order = table.find("any-order");
    return {.text = text != nullptr ? text->string() : file->origin().blame([&] {
              return internal::read_text_file(folder_ / file->string());
            }),
            .any_order = any_order != nullptr && any_order->boolean()};
  }

 private:
  [[nodiscard]] ArraySpec read_array_spec(const Node& node) const {
    if (!node.is(Node::Kind::table)) return read_values(node);
    const Node* values = node.find("values");
    ArraySpec spec = values != nullptr ? read_values(*values) : ArraySpec{};
    if (const Node* type = node.find("type")) {
      if (spec.type) type->origin().fail("the type is given twice, here and in 'values'");
      spec.type = type->origin().blame([&] { return element_type(type->string()); });
    }
    if (const Node* shape = node.find("shape")) spec.shape = read_extents(*shape);
    return spec;
  }

  [[nodiscard]] ArraySpec read_values(const Node& node) const {
    if (node.is(Node::Kind::string))
      return node.origin().blame([&] { return parse_array_spec(node.string(), folder_); });
    Shape shape;
    for (const Node* level = &node; level != nullptr && level->is(Node::Kind::list);) {
      shape.push_back(level->items().size());
      level = level->items().empty() ? nullptr : &level->items().front();
    }
    List list;
    flatten(node, shape, list);
    return {.shape = shape.empty() ? std::nullopt : std::optional(shape), .fill = std::move(list)};
  }

  fs::path folder_;
};

}  // namespace

Job read_launch_file(const fs::path& path, const Options& options, const fs::path& save_folder) {
  const Node root = Node::parse_file(path);
  check_version(root);
  check_keys(root, {"version", "ptx", "seed", "print", "options", "buffers", "variables", "textures", "surfaces",
                    "launch", "save", "expect", "expect-output", "expect-fault"});
  const fs::path folder = path.parent_path();
  const Reader reader(folder);
  Job job{.options = options};
  for (const Node& ptx : root.at("ptx").one_or_more())
    job.ptx.push_back({(folder / ptx.string()).string(), ptx.origin()});
  if (job.ptx.empty()) root.at("ptx").origin().fail("name at least one PTX file");

  if (const Node* seed = root.find("seed")) job.seed = seed->count();
  const fs::path& results_folder = save_folder.empty() ? folder : save_folder;
  if (const Node* table = root.find("options")) read_options(*table, folder, results_folder, job.options);
  for (const Node& buffer : entries_of(root, "buffers")) job.buffers.push_back(reader.read_buffer(buffer));
  for (const Node& variable : entries_of(root, "variables")) job.variables.push_back(reader.read_declaration(variable));
  for (const Node& texture : entries_of(root, "textures")) job.images.push_back(read_image(texture, true));
  for (const Node& surface : entries_of(root, "surfaces")) job.images.push_back(read_image(surface, false));

  if (const Node* launches = root.find("launch")) {
    for (const Node& launch : launches->one_or_more()) job.launches.push_back(read_launch(launch));
  }
  if (job.launches.empty()) root.origin().fail("there is no [[launch]]");

  if (const Node* prints = root.find("print")) {
    for (const Node& item : prints->one_or_more()) job.prints.push_back(read_selection(item));
  }
  for (const Node& save : entries_of(root, "save")) {
    job.saves.push_back({parse_selection(save.key(), save.key_origin()),
                         save.origin().blame([&] { return parse_data_file(save.string(), results_folder); })});
  }
  for (const Node& entry : entries_of(root, "expect")) job.expectations.push_back(reader.read_expectation(entry));
  if (const Node* output = root.find("expect-output")) job.output = reader.read_expected_output(*output);
  if (const Node* fault = root.find("expect-fault")) job.fault = read_expected_fault(*fault);
  return job;
}

}  // namespace warpemu::cli
