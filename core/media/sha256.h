#pragma once

#include <memory>
#include <string>
#include <string_view>

struct AVHashContext;

namespace phaselens {

class Sha256 {
 public:
  Sha256();

  void add(std::string_view bytes);
  // In lower-case hexadecimal. Nothing can be added after it.
  std::string finish();

 private:
  std::shared_ptr<AVHashContext> context_;
};

}  // namespace phaselens
