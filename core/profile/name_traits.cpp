#include "core/profile/name_traits.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/profile/python_names.h"

namespace phaselens {
namespace {

// For CUDA, HIP, Level Zero, oneAPI's Unified Runtime and OpenCL.
CallKind kind_of_call(std::string_view lower) {
  if (contains_any(lower, {"synchronize", "eventwait", "eventswait", "queuefinish", "clfinish", "clwaitfor",
                           " (blocking)"}))
    return CallKind::wait;
  if (contains_any(lower, {"launch", "ndrangekernel", "invokekernel", "clenqueuetask"}))
    return CallKind::launch;
  if (contains_any(lower, {"memcpy", "memset", "memorycopy", "memoryfill", "usmfill", "readbuffer",
                           "writebuffer", "memprefetch", "clenqueueread", "clenqueuewrite", "clenqueuecopy",
                           "clenqueuefill", "clenqueuemap", "clenqueueunmap"}))
    return CallKind::copy;
  if (contains_any(lower, {"alloc", "free", "hostregister", "memcreate", "memmap", "clcreatebuffer",
                           "clcreateimage", "clreleasememobject"}))
    return CallKind::allocate;
  if (contains_any(lower, {"moduleload", "libraryload", "linkcomplete", "modulecreate", "programbuild",
                           "buildprogram", "compileprogram", "linkprogram"}))
    return CallKind::load;
  return CallKind::other;
}

bool names_input(std::string_view name, std::string_view lower) {
  return contains_any(lower,
                      {"dataload",        "data_load",      "data load",     "load_data",       "load data",
                       "load_image",      "load_batch",     "load_frame",    "next_batch",      "get_batch",
                       "make_batch",      "read_frame",     "collate",       "preprocess",      "imread",
                       "read_image",      "read_video",     "image_process", "videocapture",    "videoreader",
                       "decord/",         "torchcodec/",    "/transforms/",  "albumentations/", "imageio/",
                       "torchvision/io/", "iteratorgetnext"}) ||
         name.starts_with("PIL/") || contains(name, "/PIL/") ||
         (contains_any(lower, {"decode", "decoding"}) && !contains(lower, "decoder"));
}

bool names_preparing(std::string_view name, std::string_view lower) {
  return contains_any(lower, {"resize", "crop", "normalize", "normalise", "totensor", "cvtcolor", "augment",
                              "letterbox", "blobfromimage"}) &&
         !contains_any(name, {"torch/", "of Tensor", "of type"});
}

bool names_compiling(std::string_view name, std::string_view lower) {
  return contains_any(lower,
                      {"compile_inner", "dynamo_timed", "nvrtccompile", "compile_fx", "backend_compile",
                       "xlacompile", "compile_or_get_cached", "lower_sharding_computation",
                       "_resolve_and_lower", "trace_to_jaxpr", "_trace_for_jit", "_compile_for_args",
                       "func_graph_from_py_func", "tf_function-graph_building"}) ||
         name.ends_with("Client::Compile") ||
         (contains_any(name, {"pxla.py", "triton/compiler/"}) && name.ends_with(" compile"));
}

}  // namespace

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

bool is_data_loader(std::string_view name) {
  return name.starts_with("enumerate(Data") ||
         (contains(name, "dataloader.py") && contains(name, "__next__"));
}

bool stops_profiler(std::string_view name) {
  return name.ends_with(" stop_trace") && contains(name, "profiler.py");
}

NameTraits::NameTraits(std::string_view name) {
  const std::string lower = to_lower(name);
  const std::string_view file = python_file_of(name);
  call = kind_of_call(lower);
  is_step = name.starts_with("ProfilerStep#") || name == "model_run";
  is_data_loader = phaselens::is_data_loader(name);
  is_users_line = phaselens::is_users_line(name);
  // The user's file may be called anything: "preprocess.py" holds their whole program.
  std::string own = lower;
  if (is_users_line) own.erase(file.data() - name.data(), file.size());
  suggests_input = names_input(name, own);
  suggests_preparing = names_preparing(name, own);
  is_layer =
      name.starts_with("PjitFunction(") ||
      (name.starts_with("aten::") && contains_any(name, {"::conv", "::linear", "::addmm", "attention"}));
  compiles = names_compiling(name, lower);
  misses_cache = contains(name, "pjit.py") && contains(name, "cache_miss");
  imports = contains(name, "_find_and_load");
  sleeps =
      contains_any(name, {"_thread.lock", "time.sleep", "function sleep", "select.", "function select"}) ||
      (file.ends_with("threading.py") && contains(name, "wait"));
  waits_for_device =
      contains_any(name, {"block_until_ready", "BlockHostUntilReady", "np.asarray(jax.Array)"});
  is_collective =
      lower.starts_with("nccl") || lower.starts_with("rccl") ||
      contains_any(lower, {"ncclkernel", "nccldevkernel", "msccl", "cross_device_reduce", "oneccl"});
}

}  // namespace phaselens
