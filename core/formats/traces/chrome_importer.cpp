#include <nlohmann/json.hpp>
#include <optional>

#include "core/base/text.h"
#include "core/formats/traces/chrome_translator.h"
#include "core/formats/traces/importers.h"
#include "core/formats/traces/own_trace.h"

namespace phaselens {
namespace {

class ChromeImporter {
 public:
  explicit ChromeImporter(ByteStream& stream) : json_(stream) {}

  void read(std::vector<std::string>& warnings) try {
    const char first = json_.piece([&] {
      json_.skip_byte_order_mark();
      return json_.peek();
    });
    if (first != '[' && first != '{') json_.fail("it is neither a recording nor a trace");
    first == '[' ? read_events() : read_document();
  } catch (const JsonScanner::CutOff&) {
    warnings.push_back(json_.cut_off_warning());
  }

  Profile finish() && {
    if (own_) return std::move(*own_).finish();
    translator_.finish();
    if (trace_.events.empty())
      json_.fail(trace_.timeless + trace_.unpaired > 0 ? "none of its events has both a start and an end"
                                                       : "it holds no profiler's events");
    return interpret(std::move(trace_));
  }

 private:
  void read_document() {
    json_.piece([&] { json_.expect('{'); });
    while (!json_.piece([&] { return json_.take('}'); })) {
      const std::string key = json_.piece([&] {
        json_.take(',');
        const std::string_view text = json_.string();
        json_.expect(':');
        return std::string(text);
      });
      if (key == "traceEvents") {
        read_events();
        continue;
      }
      const std::string_view value = json_.piece([&] { return json_.value(); });
      if (key == "deviceProperties") read_gpu_name(value);
    }
  }

  void read_gpu_name(std::string_view properties) {
    const auto gpus = nlohmann::json::parse(properties, nullptr, false);
    if (gpus.is_array() && !gpus.empty() && gpus[0].contains("name") && gpus[0]["name"].is_string())
      trace_.gpu_name = shorten(gpus[0]["name"].get<std::string>(), 80);
  }

  void read_events() {
    constexpr int kMostStrangers = 1000;
    json_.piece([&] { json_.expect('['); });
    const auto read_event = [&] {
      json_.take(',');
      if (json_.take(']')) return false;
      event_.read(json_);
      return true;
    };
    for (int strangers = 0; json_.piece(read_event);) {
      strangers = event_.type.empty() ? strangers + 1 : 0;
      if (strangers > kMostStrangers) json_.fail("it holds no profiler's events");
      if (!own_ && OwnTraceReader::recognises(event_)) own_.emplace();
      own_ ? own_->add(event_) : translator_.add(event_);
    }
  }

  JsonScanner json_;
  ChromeEvent event_;
  RawTrace trace_;
  ChromeTranslator translator_{trace_};
  std::optional<OwnTraceReader> own_;
};

}  // namespace

Profile import_chrome_trace(ByteStream& stream, std::vector<std::string>& warnings) {
  ChromeImporter importer(stream);
  importer.read(warnings);
  return std::move(importer).finish();
}

}  // namespace phaselens
