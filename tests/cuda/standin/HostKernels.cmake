# Writes OUTPUT, which is the kernels of SOURCE as host C++, through the CUDA half of the dialect.

cmake_policy(VERSION 3.25)

file(READ "${ROOT}/${SOURCE}" text)

string(REGEX MATCHALL "\nKERNEL\\([^)]*\\)[ \n]+[a-z0-9_]+" kernels "${text}")
list(TRANSFORM kernels REPLACE "\nKERNEL\\(([^)]*)\\)[ \n]+([a-z0-9_]+)" "host_kernel<\\2>(\"\\2\", \\1)")
list(JOIN kernels ", " kernels)

# A macro that stands before a declaration cannot learn its name or size.
string(REGEX REPLACE "(\n +SHARED [^;,[]* ([a-z0-9_]+)(\\[[^;]*\\])?;)" "\\1 declare_shared(&\\2, sizeof \\2);"
  text "${text}")

file(WRITE "${OUTPUT}" "#include \"tests/cuda/standin/intrinsics.h\"
#define __CUDACC__
#define __CUDA_ARCH__ 750
namespace phaselens::standin {
namespace ${NAME}_host {
#include \"cuda/runtime/dialect.h\"
// Not extern \"C\", since nvcc's build of the kernel has that name.
#undef KERNEL
#define KERNEL(threads) static void
#line 1 \"${SOURCE}\"
${text}
constexpr HostKernel kHostKernels[]{${kernels}};
}
HostModule ${NAME}_host_module() { return {\"${SOURCE}\", ${NAME}_host::kHostKernels}; }
}
")
