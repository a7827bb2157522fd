// An OpenCL driver with no platforms. Being loaded is its cue to wrap the real ones. It is a library of its
// own, since the name that a loader looks for must not be preloaded into the program.

extern "C" {

void phaselens_wrap_opencl_vendors();

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* /*name*/) { return nullptr; }
}

namespace {

[[gnu::constructor]] void on_load() { phaselens_wrap_opencl_vendors(); }

}  // namespace
