#pragma once

#include "core/formats/sqlite.h"

namespace phaselens {

// Whether it is a profiler's file that we do not read, by its name and first bytes.
bool is_unread_profile(const std::string& path, std::string_view start);

// If it is one, these throw an Error that says what it is, and how to get one that we do read.
void refuse_unread_profile(const std::string& path, std::string_view start);
void refuse_unread_profile(const std::string& path, const Database& database);

}  // namespace phaselens
