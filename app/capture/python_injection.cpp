// Starts our sampler in a Python program. An audit hook is the way in, since it needs no sitecustomize, which
// would shadow the system's and which `python -I` skips.

#include <dlfcn.h>

#include <cstdlib>
#include <fstream>
#include <span>
#include <sstream>
#include <string>

#include "app/capture/channel.h"
#include "app/capture/python_api.h"
#include "app/capture/python_stacks.h"

namespace phaselens::capture {
namespace {

using Object = PythonObject;

struct Method {
  const char* name;
  Object (*function)(Object self, Object arguments);
  int flags;
  const char* help;
};

constexpr int kTakesATuple = 1;
constexpr int kStatements = 257;

struct Python {
  int (*parse)(Object, const char*, ...) = find_in_python<int(Object, const char*, ...)>("PyArg_ParseTuple");
  Object (*build)(const char*, ...) = find_in_python<Object(const char*, ...)>("Py_BuildValue");
  Object (*make_function)(Method*, Object,
                          Object) = find_in_python<Object(Method*, Object, Object)>("PyCFunction_NewEx");
  Object (*run)(const char*, int, Object, Object,
                void*) = find_in_python<Object(const char*, int, Object, Object, void*)>("PyRun_StringFlags");
  void (*clear_error)() = find_in_python<void()>("PyErr_Clear");

  bool is_whole() const {
    return parse != nullptr && build != nullptr && make_function != nullptr && run != nullptr &&
           clear_error != nullptr;
  }
};

const Python& python() {
  static const Python found;
  return found;
}

// emit_range(start, name)
Object emit_range(Object /*self*/, Object arguments) {
  long long start = 0;
  const char* name = nullptr;
  if (python().parse(arguments, "Ls", &start, &name) == 0) return nullptr;
  emit_since(start, Kind::range, name);
  return python().build("");
}

// sample(due)
Object sample(Object /*self*/, Object arguments) {
  long long due = 0;
  if (python().parse(arguments, "L", &due) == 0) return nullptr;
  return python().build("i", sample_python_threads(due) ? 1 : 0);
}

std::string read_sampler() {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&read_sampler), &library);
  const std::string path = library.dli_fname;
  std::ostringstream text;
  text << std::ifstream(path.substr(0, path.rfind('/')) + "/python_sampler.py").rdbuf();
  return text.str();
}

// It runs in a namespace of its own, which the program cannot see.
bool start_sampler() {
  static Method emitting{"emit_range", emit_range, kTakesATuple, nullptr};
  static Method sampling{"sample", sample, kTakesATuple, nullptr};
  const std::string source = read_sampler();
  if (source.empty() || !python().is_whole() || !begin_reading_python_stacks()) return false;
  Object names = python().build("{sNsN}", emitting.name, python().make_function(&emitting, nullptr, nullptr),
                                sampling.name, python().make_function(&sampling, nullptr, nullptr));
  if (names != nullptr && python().run(source.c_str(), kStatements, names, names, nullptr) != nullptr)
    return true;
  python().clear_error();
  return false;
}

int on_audit_event(const char* event, Object /*arguments*/, void* /*user*/) {
  static bool has_started = false;
  if (has_started) return 0;
  const std::string_view name = event;
  if (name != "cpython.run_file" && name != "cpython.run_module" && name != "cpython.run_command" &&
      name != "cpython.run_stdin")
    return 0;
  has_started = true;
  if (!start_sampler())
    note(Kind::problem,
         "Python's lines were not seen, since that needs Python 3.9 or later, with its global lock.");
  return 0;
}

// Python would free our hook through its checking allocator, which did not make it, and abort.
bool checks_memory(std::span<char*> arguments) {
  const auto is_set = [](const char* name, std::string_view part) {
    const char* value = std::getenv(name);
    return value != nullptr && *value != '\0' && std::string_view(value).find(part) != std::string_view::npos;
  };
  for (std::string_view before; const std::string_view word : arguments) {
    if ((word.starts_with('-') && word.ends_with("Xdev")) || (word == "dev" && before.ends_with('X')))
      return true;
    before = word;
  }
  return is_set("PYTHONDEVMODE", "") || is_set("PYTHONMALLOC", "debug");
}

[[gnu::constructor]] void watch_for_python(int count, char** arguments) {
  using Hook = int (*)(const char*, Object, void*);
  if (auto* add = find_in_python<int(Hook, void*)>("PySys_AddAuditHook")) {
    if (checks_memory({arguments, arguments + count})) {
      note(Kind::problem, "Python's lines were not seen, since it ran with -X dev or a checking allocator.");
    } else {
      add(on_audit_event, nullptr);
    }
  }
  // The program must not find our failed search in its own dlerror().
  dlerror();
}

}  // namespace
}  // namespace phaselens::capture
