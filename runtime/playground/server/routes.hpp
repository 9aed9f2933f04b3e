// What the playground answers, and to whom.
#pragma once

#include "runtime/playground/server/http.hpp"
#include "runtime/playground/server/workers.hpp"

namespace warpemu::playground {

/// `GET` gives the page's files. `POST /api/VERB/NAME` goes to the worker of that name.
class Routes final : public Site {
 public:
  explicit Routes(Workers& workers) : workers_(workers) {}

  [[nodiscard]] std::optional<Response> refusal(const Request& request) const override;
  [[nodiscard]] Response answer(const Request& request) override;
  [[nodiscard]] std::string_view headers() const override;

 private:
  Workers& workers_;
};

}  // namespace warpemu::playground
