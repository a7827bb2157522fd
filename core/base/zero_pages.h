#pragma once

#include <cstddef>
#include <memory>

namespace phaselens {

// Zeros, on large pages where the system has them. It backs only those that get used. Throws std::bad_alloc.
std::shared_ptr<void> map_zero_pages(std::size_t bytes);

}  // namespace phaselens
