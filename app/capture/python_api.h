#pragma once

#include <dlfcn.h>

namespace phaselens::capture {

// Python is never linked. Its functions are found in the process, so that one build serves every version.
using PythonObject = void*;

template <class Function>
Function* find_in_python(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace phaselens::capture
