#include "core/media/sha256.h"

#include <array>
#include <cstdint>

extern "C" {
#include <libavutil/hash.h>
}

namespace phaselens {

Sha256::Sha256() {
  AVHashContext* context = nullptr;
  if (av_hash_alloc(&context, "SHA256") < 0) throw std::bad_alloc();
  context_.reset(context, [](AVHashContext* owned) { av_hash_freep(&owned); });
  av_hash_init(context);
}

void Sha256::add(std::string_view bytes) {
  av_hash_update(context_.get(), reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
}

std::string Sha256::finish() {
  std::array<char, 2 * AV_HASH_MAX_SIZE + 1> digits{};
  av_hash_final_hex(context_.get(), reinterpret_cast<std::uint8_t*>(digits.data()), digits.size());
  return digits.data();
}

}  // namespace phaselens
