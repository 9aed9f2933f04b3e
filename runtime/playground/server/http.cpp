#include "runtime/playground/server/http.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <future>
#include <list>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <netinet/in.h>
#include <sys/socket.h>

#include "runtime/cli/error.hpp"
#include "runtime/cli/text.hpp"
#include "runtime/playground/limits.hpp"

namespace warpemu::playground {
namespace {

namespace http = boost::beast::http;
using namespace std::chrono_literals;

class Connection {
 public:
  explicit Connection(const Socket& socket) : socket_(socket) {
    parser_.header_limit(limits::header_bytes);
    parser_.body_limit(limits::request_bytes);
  }

  void serve(Site& site) {
    const Response response = respond(site);
    const std::string head = fmt::format(
        "HTTP/1.1 {} {}\r\nContent-Type: {}; charset=utf-8\r\nContent-Length: {}\r\nConnection: close\r\n{}\r\n",
        response.status, std::string(http::obsolete_reason(static_cast<http::status>(response.status))), response.type,
        response.body.size(), site.headers());
    socket_.send(head + response.body, Clock::now() + limits::transfer_time);

    // Closing with bytes unread would reset the connection, and the client might never see why it was refused.
    ::shutdown(socket_.descriptor(), SHUT_WR);
    while (!parser_.is_done() && socket_.wait_until(deadline_) && socket_.receive(unparsed_)) unparsed_.clear();
  }

 private:
  Response respond(Site& site) {
    if (auto failure = read_until([&] { return parser_.is_header_done(); })) return *failure;
    Request request = head();
    if (auto refusal = site.refusal(request)) return *refusal;
    // Browsers send no chunks, and the parser sets no limit to what stands between them.
    if (parser_.chunked()) return {411, "the request must give its length"};
    if (auto failure = read_until([&] { return parser_.is_done(); })) return *failure;
    request.body = std::move(parser_.get().body());
    try {
      return site.answer(request);
    } catch (const std::exception& error) {
      return {500, error.what()};
    }
  }

  std::optional<Response> read_until(const std::function<bool()>& is_enough) {
    const Response too_large{413, fmt::format("the request is over {} MiB", limits::request_bytes / limits::mib)};
    for (bool needs_more = unparsed_.empty(); !is_enough();) {
      if (needs_more && !(socket_.wait_until(deadline_) && socket_.receive(unparsed_))) {
        return Response{408, "the request is incomplete"};
      }
      boost::beast::error_code error;
      unparsed_.erase(0, parser_.put(boost::asio::const_buffer(unparsed_.data(), unparsed_.size()), error));
      if (error == http::error::body_limit) return too_large;
      if (error == http::error::header_limit) return Response{431, "the request's headers are too long"};
      if (error && error != http::error::need_more) return Response{400, error.message()};
      needs_more = unparsed_.empty() || error;
    }
    return std::nullopt;
  }

  [[nodiscard]] Request head() const {
    const auto& message = parser_.get();
    const std::string target(message.target());
    Request request{.method = std::string(message.method_string()), .path = target.substr(0, target.find('?'))};
    for (const auto& field : message) {
      std::string& value = request.headers[cli::lower_case(std::string(field.name_string()))];
      value += (value.empty() ? "" : ",") + std::string(field.value());
    }
    return request;
  }

  const Socket& socket_;
  Clock::time_point deadline_ = Clock::now() + limits::transfer_time;
  std::string unparsed_;
  http::request_parser<http::string_body> parser_;
};

}  // namespace

Listener::Listener(std::uint16_t first, std::uint16_t last)
    : socket_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) {
  const int yes = 1;
  ::setsockopt(socket_.descriptor(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  for (std::uint16_t port = first;; ++port) {
    const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (::bind(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
        ::listen(socket_.descriptor(), SOMAXCONN) == 0) {
      return;
    }
    if (errno != EADDRINUSE || port == last) {
      cli::refuse("cannot listen on port {}: {}; choose another with --port", port, std::strerror(errno));
    }
  }
}

std::uint16_t Listener::port() const {
  sockaddr_in address{};
  socklen_t size = sizeof address;
  ::getsockname(socket_.descriptor(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin_port);
}

void Listener::serve(Site& site, const std::function<bool()>& goes_on) const {
  struct Visit {
    Socket socket;
    std::future<void> done;
  };
  std::list<Visit> visits;
  while (goes_on()) {
    visits.remove_if([](const Visit& visit) { return visit.done.wait_for(0s) == std::future_status::ready; });
    if (visits.size() >= limits::connections) {
      visits.front().done.wait_for(10ms);
    } else if (socket_.wait_until(Clock::now() + 200ms)) {
      Socket socket(::accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
      if (socket.descriptor() < 0) continue;
      Visit& visit = visits.emplace_back(Visit{std::move(socket)});
      visit.done = std::async(std::launch::async, [&] { Connection(visit.socket).serve(site); });
    }
  }
  for (const Visit& visit : visits) ::shutdown(visit.socket.descriptor(), SHUT_RDWR);
}

}  // namespace warpemu::playground
