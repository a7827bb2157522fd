// Receives the program's NVTX ranges. Each copy of NVTX in the process hands us its tables to fill.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cwchar>
#include <mutex>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "app/capture/channel.h"

namespace phaselens::capture {
namespace {

// NVTX's binary interface, declared here so that building needs no CUDA toolkit.
using Function = void (*)();

struct CallbackTables {
  std::size_t size;
  int (*get)(int module, Function*** table, unsigned* count);
};

struct Attributes {
  std::array<char, 32> before;
  std::int32_t message_type;
  const void* message;
};

constexpr std::uint32_t kCallbackTablesId = 1;
constexpr int kCoreModule = 1;
constexpr int kCore2Module = 5;
constexpr std::int32_t kWideMessage = 2;
// A program that never ends its ranges must not fill its memory through us.
constexpr std::size_t kMostOpenRanges = 10'000;

struct OpenRange {
  std::string name;
  std::int64_t start = 0;
  std::uint32_t thread = 0;
  const void* domain = nullptr;
};

struct Shared {
  std::mutex mutex;
  std::set<std::string> texts;
  std::unordered_map<std::uint64_t, OpenRange> started;
  std::uint64_t last_id = 0;
};

// Never destroyed, since the program's threads may outlive our destructors.
Shared& shared() {
  static auto* const one = new Shared;
  return *one;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::string text_of(const wchar_t* wide) {
  std::string text(wide != nullptr ? 4 * std::wcslen(wide) : 0, '\0');
  const std::size_t size = wide != nullptr ? std::wcstombs(text.data(), wide, text.size()) : 0;
  return size <= text.size() ? text.substr(0, size) : "(a name that this locale cannot hold)";
}

// The handle of a registered string is its text.
std::string text_of(const Attributes* attributes) {
  if (attributes == nullptr || attributes->message_type == 0) return {};
  return attributes->message_type == kWideMessage ? text_of(static_cast<const wchar_t*>(attributes->message))
                                                  : text_of(static_cast<const char*>(attributes->message));
}

template <class Text>
const char* keep_text(const Text* text) {
  const std::scoped_lock lock(shared().mutex);
  return shared().texts.insert(text_of(text)).first->c_str();
}

template <class Text>
const char* register_text(const void* /*domain*/, const Text* text) {
  return keep_text(text);
}

void close(const OpenRange& range) {
  emit({.kind = Kind::range, .thread = range.thread, .start = range.start, .end = now()}, range.name);
}

// A range may be popped while its thread's destructors run, so this outlives them. It is freed whenever it is
// empty.
thread_local std::vector<OpenRange>* pushed = nullptr;

// The program gets the depth that it would with no tool: -2.
constexpr int kNoTracking = -2;

template <class Name>
int push_in(const void* domain, const Name* name) {
  if (pushed == nullptr) pushed = new std::vector<OpenRange>;
  if (pushed->size() == kMostOpenRanges)
    pushed->erase(pushed->begin(), pushed->begin() + kMostOpenRanges / 2);
  pushed->push_back({text_of(name), now(), this_thread(), domain});
  return kNoTracking;
}

int pop_in(const void* domain) {
  if (pushed == nullptr) return kNoTracking;
  const auto range = std::find_if(pushed->rbegin(), pushed->rend(),
                                  [&](const OpenRange& open) { return open.domain == domain; });
  if (range == pushed->rend()) return kNoTracking;
  close(*range);
  pushed->erase(std::next(range).base());
  if (pushed->empty()) delete std::exchange(pushed, nullptr);
  return kNoTracking;
}

template <class Name>
std::uint64_t start_in(const void* /*domain*/, const Name* name) {
  const std::scoped_lock lock(shared().mutex);
  if (shared().started.size() == kMostOpenRanges) return 0;
  shared().started[++shared().last_id] = {text_of(name), now(), this_thread()};
  return shared().last_id;
}

void end_in(const void* /*domain*/, std::uint64_t id) {
  const std::scoped_lock lock(shared().mutex);
  if (const auto range = shared().started.extract(id)) close(range.mapped());
}

template <class Name>
int push(const Name* name) {
  return push_in(nullptr, name);
}
int pop() { return pop_in(nullptr); }
template <class Name>
std::uint64_t start(const Name* name) {
  return start_in(nullptr, name);
}
void end(std::uint64_t id) { end_in(nullptr, id); }

// NVTX numbers a module's functions, and these follow each other from `first` on.
template <class... Functions>
void fill(const CallbackTables& tables, int module, std::size_t first, Functions... functions) {
  Function** table = nullptr;
  unsigned count = 0;
  if (tables.get(module, &table, &count) == 0) return;
  for (const Function function : {reinterpret_cast<Function>(functions)...}) {
    if (first < count && table[first] != nullptr) *table[first] = function;
    ++first;
  }
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(const void* (*get_export_table)(std::uint32_t)) {
  const auto* tables = static_cast<const CallbackTables*>(get_export_table(kCallbackTablesId));
  if (tables == nullptr) return 0;
  fill(*tables, kCoreModule, 4, &start<Attributes>, &start<char>, &start<wchar_t>, &end, &push<Attributes>,
       &push<char>, &push<wchar_t>, &pop);
  fill(*tables, kCore2Module, 2, &start_in<Attributes>, &end_in, &push_in<Attributes>, &pop_in);
  fill(*tables, kCore2Module, 10, &register_text<char>, &register_text<wchar_t>, &keep_text<char>,
       &keep_text<wchar_t>);
  return 1;
}

}  // namespace phaselens::capture
