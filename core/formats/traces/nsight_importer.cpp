#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/traces/importers.h"
#include "core/formats/traces/raw_trace.h"

namespace phaselens {
namespace {

// Each query gives: start, end, name, process, the thread or GPU, stream, correlation, bytes, copy kind,
// pageable. A global id holds the process above its low 24 bits, and the thread in them.
struct Table {
  const char* name;
  Role role;
  const char* columns;
  const char* rest;
};

constexpr const char* kDecoderColumns = "value, globalTid >> 24, globalTid & 0xFFFFFF, 0, 0, 0, 0, 0";
constexpr const char* kDecoderCalls =
    "JOIN StringIds ON StringIds.id = nameId WHERE value NOT LIKE '%encode%'";

constexpr std::array kTables{
    Table{"CUPTI_ACTIVITY_KIND_KERNEL", Role::kernel,
          "value, globalPid >> 24, deviceId, streamId, correlationId, 0, 0, 0",
          "LEFT JOIN StringIds ON StringIds.id = coalesce(demangledName, shortName)"},
    // Kinds from 11 on are unified memory's migrations.
    Table{"CUPTI_ACTIVITY_KIND_MEMCPY", Role::copy,
          "'Memcpy ' || CASE copyKind WHEN 1 THEN 'HtoD' WHEN 2 THEN 'DtoH' WHEN 3 THEN 'HtoA' "
          "WHEN 4 THEN 'AtoH' WHEN 8 THEN 'DtoD' WHEN 10 THEN 'PtoP' WHEN 11 THEN 'HtoD (unified memory)' "
          "WHEN 12 THEN 'DtoH (unified memory)' WHEN 13 THEN 'DtoD (unified memory)' ELSE 'other' END, "
          "globalPid >> 24, deviceId, streamId, correlationId, bytes, copyKind, "
          "copyKind < 11 AND (srcKind = 0 OR dstKind = 0)",
          ""},
    Table{"CUPTI_ACTIVITY_KIND_MEMSET", Role::fill,
          "'Memset', globalPid >> 24, deviceId, streamId, correlationId, bytes, 0, 0", ""},
    Table{"CUPTI_ACTIVITY_KIND_GRAPH_TRACE", Role::kernel,
          "'CUDA graph', globalPid >> 24, deviceId, streamId, correlationId, 0, 0, 0", ""},
    Table{"CUPTI_ACTIVITY_KIND_RUNTIME", Role::call,
          "value, globalTid >> 24, globalTid & 0xFFFFFF, 0, correlationId, 0, 0, 0",
          "LEFT JOIN StringIds ON StringIds.id = nameId"},
    Table{"NVTX_EVENTS", Role::range,
          "coalesce(text, value), globalTid >> 24, globalTid & 0xFFFFFF, 0, 0, 0, 0, 0",
          "LEFT JOIN StringIds ON StringIds.id = textId WHERE end IS NOT NULL"},
    Table{"NVVIDEO_DECODER_API", Role::decode, kDecoderColumns, kDecoderCalls},
    Table{"NVVIDEO_JPEG_API", Role::decode, kDecoderColumns, kDecoderCalls},
};

Action direction_of(std::int64_t copy_kind) {
  if (copy_kind == 1 || copy_kind == 3 || copy_kind == 11) return Action::upload;
  return copy_kind == 2 || copy_kind == 4 || copy_kind == 12 ? Action::download : Action::other;
}

// Drops the version from "cudaMemcpyAsync_v3020", and the counters from "aten::item, op_id = 7".
std::string_view plain_name(std::string_view name, Role role) {
  if (role == Role::call) return name.substr(0, name.rfind("_v"));
  return role == Role::range ? name.substr(0, std::min(name.find(", seq = "), name.find(", op_id = ")))
                             : name;
}

RawEvent read_event(const Statement& row, Role role, RawTrace& trace) {
  const std::string_view name = plain_name(row.text(2), role);
  RawEvent event{.start = row.integer(0),
                 .end = row.integer(1),
                 .bytes = std::clamp<std::int64_t>(row.integer(7), 0, std::int64_t{1} << 44),
                 .name = trace.names.number(name, [&] { return shorten(name, name.size()); }),
                 .role = name.starts_with("aten::") ? Role::operation : role,
                 .is_pageable = row.integer(9) != 0};
  // Each process counts its own.
  if (row.integer(6) != 0)
    event.correlation = (static_cast<std::uint64_t>(row.integer(3)) << 32) + row.integer(6);
  event.lane = event.is_on_device() ? trace.device_lane(row.text(4), row.text(5))
                                    : trace.host_lane(row.text(3), row.text(4));
  event.action = direction_of(row.integer(8));
  return event;
}

}  // namespace

Profile import_nsight(const Database& database, const Progress& progress) {
  constexpr int kRowsPerCheck = 10'000;
  RawTrace trace;
  trace.origin = Origin::nsight_systems;
  for (std::size_t i = 0; i < kTables.size(); ++i) {
    const Table& table = kTables[i];
    if (!database.has_table(table.name)) continue;
    Statement row = database.prepare(
        fmt::format("SELECT start, end, {} FROM {} {}", table.columns, table.name, table.rest));
    for (std::int64_t count = 0; row.next(); ++count) {
      if (count % kRowsPerCheck == 0) progress.report(static_cast<double>(i) / kTables.size());
      trace.add(read_event(row, table.role, trace));
    }
  }
  if (trace.events.empty())
    database.fail("it is neither a recording nor an Nsight Systems export with CUDA or NVTX events");
  if (database.has_table("TARGET_INFO_GPU")) {
    if (Statement row = database.prepare("SELECT name FROM TARGET_INFO_GPU"); row.next())
      trace.gpu_name = shorten(row.text(0), 80);
  }
  return interpret(std::move(trace));
}

}  // namespace phaselens
