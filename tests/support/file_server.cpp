#include "tests/support/file_server.h"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <regex>

namespace phaselens::test {
namespace {

std::string read_request(int client) {
  std::string request;
  for (char letter = 0; !request.ends_with("\r\n\r\n") && recv(client, &letter, 1, 0) == 1;)
    request += letter;
  return request;
}

std::string find_in(const std::string& request, const char* pattern) {
  std::smatch found;
  return std::regex_search(request, found, std::regex(pattern)) ? found.str(1) : "";
}

void send_all(int client, std::string_view bytes) { send(client, bytes.data(), bytes.size(), MSG_NOSIGNAL); }

void send_head(int client, std::string_view status_and_fields, std::size_t length) {
  send_all(client, fmt::format("HTTP/1.1 {}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                               status_and_fields, length));
}

}  // namespace

FileServer::FileServer(std::map<std::string, Reply> replies)
    : replies_(std::move(replies)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in place{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof place;
  auto* any = reinterpret_cast<sockaddr*>(&place);
  if (listener_ < 0 || bind(listener_, any, size) != 0 || listen(listener_, 4) != 0 ||
      getsockname(listener_, any, &size) != 0)
    throw std::runtime_error("cannot listen on loopback");
  address_ = fmt::format("http://127.0.0.1:{}", ntohs(place.sin_port));
  thread_ = std::thread([this] {
    for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0; close(client))
      answer(client);
  });
}

FileServer::~FileServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void FileServer::answer(int client) {
  const std::string request = read_request(client);
  ++requests_;
  const auto found = replies_.find(find_in(request, "^GET (\\S+)"));
  if (found == replies_.end()) {
    send_head(client, "404 Not Found", 0);
    return;
  }
  const Reply& reply = found->second;
  if (!reply.moved_to.empty()) {
    send_head(client, "302 Found\r\nLocation: " + reply.moved_to, 0);
    return;
  }
  const std::size_t start =
      reply.takes_ranges ? std::stoul('0' + find_in(request, "Range: bytes=(\\d+)")) : 0;
  const std::size_t whole = reply.body.size();
  const std::string partial =
      fmt::format("206 Partial Content\r\nContent-Range: bytes {}-{}/{}", start, whole - 1, whole);
  send_head(client, start > 0 ? partial : "200 OK", whole - start);
  send_all(client, std::string_view(reply.body).substr(start, reply.most_bytes));
  // Until the client leaves.
  if (reply.falls_silent) read_request(client);
}

}  // namespace phaselens::test
