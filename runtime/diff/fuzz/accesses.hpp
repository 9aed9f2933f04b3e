// Random statements on memory, whose results do not depend on the order in which threads run.
#pragma once

#include <string>

#include "runtime/diff/fuzz/dice.hpp"

namespace warpemu::diff {

class Accesses {
 public:
  explicit Accesses(Dice& dice) : dice_(dice) {}

  /// How many of the output's rows have been given out.
  [[nodiscard]] unsigned rows() const { return rows_; }

  /// Stores a register in a row of its own.
  [[nodiscard]] std::string observe(const std::string& name, unsigned bits);
  /// A fresh value out of the input, at an address that depends on the data.
  [[nodiscard]] std::string reload();
  [[nodiscard]] std::string use_stack();
  /// Two atomics with results on the thread's own word, or a reduction among all threads.
  [[nodiscard]] std::string use_atomics();
  /// Passes values through shared memory between barriers, so the whole block must get there.
  [[nodiscard]] std::string share();

 private:
  /// The type and the registers of a load or a store.
  struct Payload {
    std::string type;
    std::string registers;
    unsigned bytes = 0;
  };

  [[nodiscard]] Payload payload(unsigned most_bytes);
  /// Leaves a multiple of `alignment` below `limit` in `%t0`. Both are powers of two.
  [[nodiscard]] std::string random_offset(unsigned limit, unsigned alignment);
  [[nodiscard]] unsigned new_row();

  Dice& dice_;
  unsigned rows_ = 0;
};

}  // namespace warpemu::diff
