#pragma once

#include <string_view>

#include "core/capture/wire.h"

namespace phaselens::capture {

using wire::Event;
using wire::Kind;

std::int64_t now();
std::uint32_t this_thread();

// Hands an event to the recorder. It never blocks on that, and does nothing if there is none.
void emit(Event event, std::string_view text);

inline void note(Kind kind, std::string_view text) { emit({.kind = kind}, text); }

// For something that this thread began at `start`, and has just ended.
inline void emit_since(std::int64_t start, Kind kind, std::string_view name, std::uint64_t correlation = 0) {
  emit({.kind = kind, .thread = this_thread(), .start = start, .end = now(), .correlation = correlation},
       name);
}

}  // namespace phaselens::capture
