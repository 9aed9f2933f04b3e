// HTTP on the loopback address, with a thread and one request for each connection.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/playground/server/socket.hpp"

namespace warpemu::playground {

struct Request {
  std::string method;
  /// Without any query.
  std::string path;
  /// By their names in lower case. The values of a repeated one are joined by commas.
  std::map<std::string, std::string> headers;
  std::string body;

  [[nodiscard]] std::string_view header(const std::string& name) const {
    return headers.contains(name) ? std::string_view(headers.at(name)) : "";
  }
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::string_view type = "text/plain";
};

class Site {
 public:
  virtual ~Site() = default;

  /// Judges a request before its body is read.
  [[nodiscard]] virtual std::optional<Response> refusal(const Request& request) const = 0;
  /// Any number of threads call this at once.
  [[nodiscard]] virtual Response answer(const Request& request) = 0;
  /// Lines that every response carries.
  [[nodiscard]] virtual std::string_view headers() const = 0;
};

class Listener {
 public:
  /// Takes the first free port from `first` to `last`, or any for 0. Throws `InputError`.
  Listener(std::uint16_t first, std::uint16_t last);

  [[nodiscard]] std::uint16_t port() const;

  /// Asks `goes_on` several times a second. Once that says no, it finishes the requests that it has, and returns.
  void serve(Site& site, const std::function<bool()>& goes_on) const;

 private:
  Socket socket_;
};

}  // namespace warpemu::playground
