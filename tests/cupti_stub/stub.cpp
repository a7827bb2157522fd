// Stands in for the parts of CUPTI that need a driver, and reports the work in an export from Nsight Systems
// as the toolkit's own structures. Stepping through a buffer is left to the real library, which this one
// links.

#include <cupti.h>
#include <sqlite3.h>

#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

namespace {

CUpti_BuffersCallbackRequestFunc request_buffer = nullptr;
CUpti_BuffersCallbackCompleteFunc complete_buffer = nullptr;
CUpti_TimestampCallbackFunc clock_of_tool = nullptr;
std::uint64_t origin = 0;
// These are used while the process exits.
auto& enabled = *new std::set<CUpti_ActivityKind>;
auto& strings = *new std::map<std::int64_t, std::string>;

class Buffers {
 public:
  template <class Record>
  void add(const Record& record) {
    if (!enabled.contains(record.kind)) return;
    if (used_ + sizeof record > size_) hand_over();
    std::size_t most_records = 0;
    if (bytes_ == nullptr) request_buffer(&bytes_, &size_, &most_records);
    std::memcpy(bytes_ + used_, &record, sizeof record);
    used_ += sizeof record;
  }

  void hand_over() {
    if (bytes_ != nullptr)
      complete_buffer(nullptr, 0, std::exchange(bytes_, nullptr), size_, std::exchange(used_, 0));
  }

 private:
  std::uint8_t* bytes_ = nullptr;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
};

struct Row {
  sqlite3_stmt* statement;

  std::int64_t operator[](int column) const { return sqlite3_column_int64(statement, column); }

  // The trace's processes become one, so their numbers must be kept apart.
  template <class Record>
  Record start_record(CUpti_ActivityKind kind) const {
    Record record{};
    record.kind = kind;
    record.start = origin + (*this)[0];
    record.end = origin + (*this)[1];
    record.correlationId = (*this)[2] + ((*this)[3] >> 24 << 24);
    return record;
  }

  template <class Record>
  Record device_record(CUpti_ActivityKind kind) const {
    auto record = start_record<Record>(kind);
    record.deviceId = (*this)[4];
    record.streamId = (*this)[5];
    return record;
  }
};

void each_row(sqlite3* database, const std::string& query, const std::function<void(Row)>& visit) {
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, query.c_str(), -1, &statement, nullptr);
  while (sqlite3_step(statement) == SQLITE_ROW) visit({statement});
  sqlite3_finalize(statement);
}

void report_trace(const char* path) {
  sqlite3* database = nullptr;
  sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, nullptr);
  const std::string on_device = "SELECT start, end, correlationId, globalPid, deviceId, streamId, ";
  Buffers buffers;
  each_row(database, "SELECT id, value FROM StringIds", [](Row row) {
    strings[row[0]] = reinterpret_cast<const char*>(sqlite3_column_text(row.statement, 1));
  });
  each_row(database, on_device + "mangledName FROM CUPTI_ACTIVITY_KIND_KERNEL", [&](Row row) {
    auto kernel = row.device_record<CUpti_ActivityKernel10>(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    kernel.name = strings[row[6]].c_str();
    buffers.add(kernel);
  });
  // Nsight numbers the kinds of memory from one lower.
  each_row(database, on_device + "bytes, copyKind, srcKind + 1, dstKind + 1 FROM CUPTI_ACTIVITY_KIND_MEMCPY",
           [&](Row row) {
             auto copy = row.device_record<CUpti_ActivityMemcpy6>(CUPTI_ACTIVITY_KIND_MEMCPY);
             copy.bytes = row[6];
             copy.copyKind = row[7];
             copy.srcKind = row[8];
             copy.dstKind = row[9];
             buffers.add(copy);
           });
  each_row(database, on_device + "bytes FROM CUPTI_ACTIVITY_KIND_MEMSET", [&](Row row) {
    auto fill = row.device_record<CUpti_ActivityMemset4>(CUPTI_ACTIVITY_KIND_MEMSET);
    fill.bytes = row[6];
    buffers.add(fill);
  });
  each_row(database, "SELECT start, end, correlationId, globalTid, nameId FROM CUPTI_ACTIVITY_KIND_RUNTIME",
           [&](Row row) {
             auto call = row.start_record<CUpti_ActivityAPI>(CUPTI_ACTIVITY_KIND_RUNTIME);
             call.threadId = row[3] % (1 << 24);
             call.cbid = row[4];
             buffers.add(call);
           });
  buffers.hand_over();
  sqlite3_close(database);
}

}  // namespace

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*subscriber*/, CUpti_CallbackFunc /*callback*/,
                           void* /*user*/) {
  return std::getenv("CUPTI_STUB_TRACE") != nullptr ? CUPTI_SUCCESS
                                                    : CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

CUptiResult cuptiEnableCallback(std::uint32_t /*enable*/, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*call*/) {
  return CUPTI_SUCCESS;
}

CUptiResult cuptiSetThreadIdType(CUpti_ActivityThreadIdType /*type*/) { return CUPTI_SUCCESS; }

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc timestamp) {
  clock_of_tool = timestamp;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc requested,
                                           CUpti_BuffersCallbackCompleteFunc completed) {
  request_buffer = requested;
  complete_buffer = completed;
  return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
  enabled.insert(kind);
  return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t cbid, const char** name) {
  *name = strings[cbid].c_str();
  return CUPTI_SUCCESS;
}

// As with work that is still in a buffer at exit, only a forced flush gets it.
CUptiResult cuptiActivityFlushAll(std::uint32_t flags) {
  if (flags != CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) return CUPTI_SUCCESS;
  origin = clock_of_tool();
  report_trace(std::getenv("CUPTI_STUB_TRACE"));
  return CUPTI_SUCCESS;
}
