#include "frontend/resolution/emitter.hpp"

#include <cstdint>
#include <utility>

#include <fmt/core.h>

namespace warpemu::frontend {

isa::Instruction& Emitter::add(isa::Instruction instruction) {
  instruction.position = context_.source.position_of(opcode_);
  instruction.source = source_;
  return context_.function().body.emplace_back(std::move(instruction));
}

isa::Instruction& Emitter::add(const std::string& opcode, std::vector<isa::Operand> operands, Text on_behalf_of) {
  std::vector<Text> texts(operands.size(), on_behalf_of);
  std::vector<Complaint> complaints;
  auto instruction =
      check_instruction({opcode, std::move(operands), std::move(texts)}, context_.surroundings(), complaints);
  if (!instruction)
    refuse(on_behalf_of, fmt::format("cannot compute '{}': {}", on_behalf_of, complaints.back().message));
  return add(std::move(*instruction));
}

isa::Operand Emitter::compute(const std::string& opcode, isa::Type type, std::vector<isa::Operand> sources,
                              Text on_behalf_of) {
  isa::Operand temporary = new_register(type);
  sources.insert(sources.begin(), temporary);
  add(opcode, std::move(sources), on_behalf_of);
  return temporary;
}

isa::Operand Emitter::new_register(isa::Type type, std::string name) {
  std::vector<isa::Register>& registers = context_.function().registers;
  registers.push_back({std::move(name), type});
  return {.kind = isa::Operand::Kind::reg, .type = type, .index = static_cast<std::uint32_t>(registers.size() - 1)};
}

}  // namespace warpemu::frontend
