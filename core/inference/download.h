#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace phaselens {

// Its text is the address and the cause.
class DownloadFailed : public Error {
 public:
  using Error::Error;
};

using ByteSink = std::function<void(std::string_view)>;

// Gives the sink the bytes at an http or https address, in order. It follows redirections, and goes on from
// where a connection broke. Throws Cancelled, what the sink throws, or DownloadFailed.
void download(const std::string& url, const ByteSink& sink, const std::stop_token& stop);

// The address without a user's name and password, to be shown.
std::string without_credentials(const std::string& url);

}  // namespace phaselens
