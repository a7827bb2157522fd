#include "core/profile/program_advice.h"

#include <algorithm>
#include <array>

namespace phaselens {
namespace {

using Text = std::string_view;

// A sentence in each framework's terms. One that is left out is as `any`.
struct Terms {
  Text any;
  Text pytorch = {};
  Text jax = {};
  Text tensorflow = {};
  Text onnx_runtime = {};
  Text tensorrt = {};
};

std::string in_terms_of(const ProgramFacts& facts, const Terms& terms) {
  const std::array all{terms.any,        terms.pytorch,      terms.jax,
                       terms.tensorflow, terms.onnx_runtime, terms.tensorrt};
  const Text own = all.at(static_cast<std::size_t>(facts.framework));
  return std::string(own.empty() ? terms.any : own);
}

std::string sentence_if(bool holds, Text sentence) { return holds ? ' ' + std::string(sentence) : ""; }

std::string unified_memory(const ProgramFacts& facts) {
  return sentence_if(facts.has_unified_memory,
                     "Unified memory migrates in this run, and a kernel stalls on each page that it lacks: "
                     "prefetch it, or keep it on the device.");
}

std::string computing(const ProgramFacts& facts) {
  if (!facts.has_device_work) return "Start from the costliest operators, or run them on a GPU.";
  const std::string start = "Start from the costliest kernels.";
  if (facts.has_half_precision) {
    return start + " They use reduced precision already." +
           sentence_if(facts.framework == Framework::pytorch && !facts.is_compiled,
                       "torch.compile can fuse the small ones.");
  }
  return start + ' ' +
         in_terms_of(
             facts, {.any = "Nsight Compute, or your vendor's kernel profiler, shows what limits each.",
                     .pytorch = "Little of their time is in half precision: try torch.autocast.",
                     .jax = "Little of their time is in half precision: try jnp.bfloat16.",
                     .tensorflow = "Little of their time is in half precision: try the mixed_float16 policy.",
                     .onnx_runtime = "Try the model in float16, or the TensorRT provider.",
                     .tensorrt = "trtexec --dumpProfile shows the costliest layers, and "
                                 "--dumpLayerInfo their precision."}) +
         unified_memory(facts);
}

std::string input(const ProgramFacts& facts) {
  if (facts.has_workers) {
    return "The DataLoader has workers, and they cannot keep up. Give it more if cores are free, keep them "
           "with persistent_workers=True, or make each sample cheaper to read and prepare.";
  }
  if (facts.has_data_loader)
    return "Prepare the next batch while this one is computed: give the DataLoader num_workers above 0.";
  if (facts.decodes_on_device)
    return "Decode on a thread of its own, a few frames ahead, and leave the frames on the GPU.";
  return in_terms_of(facts,
                     {.any = "Prepare the next input on another thread while this one is computed, and "
                             "start from the costliest part of preparing it.",
                      .tensorflow = "Prepare the next input while this one is computed: in tf.data, "
                                    "use prefetch(), and num_parallel_calls in map()."}) +
         sentence_if(facts.reads_video,
                     "A smaller video decodes sooner; measure a GPU's decoder before you "
                     "move to it.");
}

std::string host_work(const ProgramFacts& facts) {
  return (facts.has_device_work
              ? "Do that work once, on another thread, or on the GPU."
              : "Start from the top of the host table: do that work once, on whole arrays, or on a GPU.") +
         (facts.has_stacks
              ? sentence_if(true, "Recording stacks adds to it, so check without them.")
              : ' ' + in_terms_of(facts, {.any = "Ranges around the loop's parts would tell them apart.",
                                          .pytorch = "Record with with_stack=True to see your own lines.",
                                          .tensorrt = "Nsight Systems would show what the host does."}));
}

std::string launching(const ProgramFacts& facts) {
  if (facts.has_graphs) {
    return "It uses graphs already, and the host's work between them is what is left. Capture more of the "
           "step in one graph, or use a larger batch.";
  }
  return in_terms_of(
      facts,
      {.any = "Give each launch more work, fuse small kernels, or capture the step in a CUDA or HIP graph.",
       .pytorch =
           "Use a larger batch, or launch less with CUDA graphs: torch.compile(mode=\"reduce-overhead\").",
       .jax = "Use a larger batch, or put the whole step under one jax.jit, with lax.scan for its loops.",
       .tensorflow = "Use a larger batch, or fuse the step with tf.function(jit_compile=True).",
       .onnx_runtime = "Use a larger batch, or set the provider's enable_cuda_graph, with IOBinding.",
       .tensorrt =
           "Use a larger batch, or capture the enqueue in a CUDA graph, as trtexec --useCudaGraph does."});
}

std::string copying(const ProgramFacts& facts) {
  return in_terms_of(facts,
                     {.any = "Keep data on the GPU between steps, copy smaller types, or copy on a second "
                             "stream while it computes.",
                      .jax = "Keep arrays on the device between steps, send smaller types, or "
                             "jax.device_put the next batch early.",
                      .onnx_runtime = "Keep inputs and outputs on the GPU with IOBinding, or send smaller "
                                      "types."}) +
         unified_memory(facts);
}

std::string pageable(const ProgramFacts& facts) {
  if (facts.pageable_downloads > facts.pageable_uploads) {
    return in_terms_of(facts,
                       {.any = "Most of it is results coming back. Fetch less, or into one pinned buffer "
                               "that is kept.",
                        .pytorch = "Most of it is results coming back. Fetch less, or copy_() them into a "
                                   "pinned tensor that is kept."});
  }
  if (facts.has_data_loader && !facts.pins_memory)
    return "Set pin_memory=True on the DataLoader, and copy with non_blocking=True.";
  return (facts.pins_memory ? "Some uploads are pinned already, and these are not. " : "") +
         in_terms_of(facts,
                     {.any = "Upload from a pinned buffer that is kept, with an asynchronous copy.",
                      .pytorch = "Make constant tensors on the GPU once, and upload the rest from a pinned "
                                 "tensor that is kept, with non_blocking=True.",
                      .jax = "jax.device_put constant arrays once, and the next batch early."});
}

std::string allocating(const ProgramFacts& facts) {
  if (facts.empties_cache)
    return "Take empty_cache() out of the loop: each step must allocate again what it frees.";
  return in_terms_of(facts, {.any = "Allocate once, before the loop, and reuse the memory.",
                             .pytorch = "Reuse tensors, and keep their sizes steady, so that PyTorch's cache "
                                        "can serve them."});
}

std::string waiting(const ProgramFacts& facts) {
  return in_terms_of(
      facts,
      {.any =
           "Queue a whole step's work before you wait, and keep what decides the next launch on the device.",
       .pytorch = "Keep values on the GPU: take .item(), .cpu() and branches on tensors out of the loop.",
       .jax =
           "Keep values on the device: take float(), np.asarray() and block_until_ready() out of the loop.",
       .tensorflow =
           "Keep values on the device: take .numpy() and Python branches on tensors out of the loop."});
}

std::string communicating(const ProgramFacts& facts) {
  const bool trains_in_pytorch = facts.framework == Framework::pytorch && facts.trains;
  return std::string("Overlap it with computing, or do it less often, as with a larger batch per GPU.") +
         sentence_if(trains_in_pytorch, "Use no_sync() while gradients accumulate, or compress them.") +
         " A slow rank looks the same, so compare the ranks' traces.";
}

std::string starting(const ProgramFacts& facts) {
  return in_terms_of(
      facts,
      {.any = "Judge speed by warm steps: run a few before you time or record, and keep the process alive.",
       .pytorch =
           "Run a few warm-up steps first, as with schedule(wait=1, warmup=3, active=5), and record again.",
       .jax = "Call it once before you time or record. jax_compilation_cache_dir keeps what was compiled "
              "between runs."});
}

std::string recompiling(const ProgramFacts& facts) {
  return in_terms_of(
      facts, {.any = "Compile or load once, before the loop, and pad inputs to one shape.",
              .pytorch = "Pad inputs to one shape, or mark the changing sizes as dynamic for torch.compile.",
              .jax = "Each new shape or static argument compiles again: pad inputs to a few fixed sizes, and "
                     "make each jax.jit function once. jax_explain_cache_misses says what changed.",
              .tensorflow = "Pad inputs to one shape, or give tf.function an input_signature."});
}

std::string timing(const ProgramFacts& facts) {
  return in_terms_of(facts,
                     {.any = "Wait for the device before you stop a stopwatch, or time with device events.",
                      .pytorch = "Call torch.cuda.synchronize() before you stop a stopwatch, or time with "
                                 "torch.cuda.Event.",
                      .jax = "Call block_until_ready() on the result before you stop a stopwatch.",
                      .tensorflow = "Fetch the result before you stop a stopwatch."});
}

std::string no_device(const ProgramFacts& facts) {
  return "If a GPU should have been used, " +
         in_terms_of(facts, {.any = "record with a profiler that sees it, such as Nsight Systems.",
                             .pytorch = "check the tensors' device, and record with ProfilerActivity.CUDA.",
                             .jax = "check that jax.devices() lists it.",
                             .tensorflow = "check that tf.config.list_physical_devices() lists it.",
                             .onnx_runtime = "check the session's get_providers()."});
}

using Adviser = std::pair<Text, std::string (*)(const ProgramFacts&)>;

constexpr std::array kAdvisers{
    Adviser{"kernel-bound", computing},      Adviser{"input-bound", input},
    Adviser{"host-bound", host_work},        Adviser{"launch-bound", launching},
    Adviser{"transfer-bound", copying},      Adviser{"pageable-copy", pageable},
    Adviser{"allocation", allocating},       Adviser{"sync-stall", waiting},
    Adviser{"communication", communicating}, Adviser{"cold-start", starting},
    Adviser{"recompile", recompiling},       Adviser{"misleading-timer", timing},
    Adviser{"no-device-work", no_device},
};

}  // namespace

std::string advice_for_program(std::string_view finding, const ProgramFacts& facts) {
  const auto* adviser = std::ranges::find(kAdvisers, finding, &Adviser::first);
  return adviser != kAdvisers.end() ? adviser->second(facts) : "";
}

}  // namespace phaselens
