#define TOML_IMPLEMENTATION
#include "runtime/api/toml.hpp"

namespace warpemu::internal {

std::string explain(const toml::parse_error& error) {
  std::string message(error.description());
  const std::size_t colon = message.find(": ");
  if (message.starts_with("Error while parsing") && colon != std::string::npos) message.erase(0, colon + 2);
  if (message.find("escape sequence") != std::string::npos) message += "; write paths with / or in 'single quotes'";
  return message;
}

}  // namespace warpemu::internal
