#pragma once

#include "core/formats/sqlite.h"
#include "core/formats/traces/byte_stream.h"
#include "core/profile/span.h"

namespace phaselens {

// Each throws Error if the file is not of their kind.

// Any trace in Chrome's format, or our own export. One that is cut off gives what it has, and a warning.
Profile import_chrome_trace(ByteStream& stream, std::vector<std::string>& warnings);

// What `trtexec --exportTimes` writes, known by its first bytes.
bool is_trtexec_times(std::string_view start);
Profile import_trtexec_times(ByteStream& stream, std::vector<std::string>& warnings);

// An SQLite export from Nsight Systems.
Profile import_nsight(const Database& database, const Progress& progress);

}  // namespace phaselens
