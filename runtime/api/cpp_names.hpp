// What mangled PTX names stand for in C++.
#pragma once

#include <string>
#include <string_view>

namespace warpemu::internal {

/// `void scale<float>(float*, int)`. Empty for a name that is not mangled.
[[nodiscard]] std::string cpp_signature(const std::string& name);

/// `scale<float>`, or the name itself.
[[nodiscard]] std::string readable_name(const std::string& name);

/// Whether `wanted` is the signature, with or without its parameters, template arguments, namespaces and spaces.
[[nodiscard]] bool answers_to(const std::string& signature, std::string_view wanted);

}  // namespace warpemu::internal
