#include "runtime/playground/server/routes.hpp"

#include <algorithm>
#include <array>

#include "runtime/cli/text.hpp"
#include "runtime/playground/server/assets.hpp"

namespace warpemu::playground {
namespace {

constexpr std::string_view json_type = "application/json";
constexpr auto verbs = std::to_array<std::string_view>({"about", "check", "compile", "analyse", "open", "move"});

/// Any other name may be one that a stranger has pointed at this machine. Any port will do, so that SSH can forward
/// one.
bool is_loopback(std::string_view host) {
  const cli::Cut parts = cli::cut(host, ':');
  return (parts.head == "127.0.0.1" || cli::lower_case(parts.head) == "localhost") &&
         std::ranges::all_of(parts.tail, cli::is_digit);
}

bool is_from_elsewhere(const Request& request) {
  const std::string_view origin = request.header("origin");
  if (!origin.empty() && origin != "http://" + std::string(request.header("host"))) return true;
  const std::string_view site = request.header("sec-fetch-site");
  // A shared link may be followed from anywhere.
  const bool opens_the_page = request.method == "GET" && request.header("sec-fetch-dest") == "document";
  return !site.empty() && site != "same-origin" && site != "none" && !opens_the_page;
}

}  // namespace

std::optional<Response> Routes::refusal(const Request& request) const {
  if (!is_loopback(request.header("host"))) return Response{403, "the playground answers to 127.0.0.1 and localhost"};
  if (is_from_elsewhere(request)) return Response{403, "the playground answers only its own page"};
  if (request.method != "GET" && request.method != "POST") return Response{405, "expected GET or POST"};
  // No browser sends this type across origins without leave, even one too old to say where a request comes from.
  if (request.method == "POST" && request.header("content-type") != json_type) return Response{415, "expected JSON"};
  return std::nullopt;
}

Response Routes::answer(const Request& request) {
  const Response not_found{404, "there is no such page"};
  if (request.method == "GET") {
    const std::string_view path = request.path == "/" ? "/index.html" : std::string_view(request.path);
    const auto asset = std::ranges::find(assets(), path, &Asset::path);
    return asset != assets().end() ? Response{200, std::string(asset->contents), asset->type} : not_found;
  }

  const auto parts = cli::split(request.path, '/');
  if (parts.size() != 4 || parts[1] != "api") return not_found;
  const std::string verb(parts[2]);
  const std::string name(parts[3]);
  if (std::ranges::count(verbs, verb) != 0) return {200, workers_.call(name, verb, request.body), json_type};
  if (verb == "stop") {
    workers_.stop(name);
  } else if (verb == "close") {
    workers_.close(name);
  } else {
    return not_found;
  }
  return {200, "{}", json_type};
}

std::string_view Routes::headers() const {
  return "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
         "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'\r\n"
         "Cross-Origin-Opener-Policy: same-origin\r\n"
         "Cross-Origin-Resource-Policy: same-origin\r\n"
         "X-Content-Type-Options: nosniff\r\n"
         "Cache-Control: no-store\r\n";
}

}  // namespace warpemu::playground
