#pragma once

// The first include of a file whose pixel loops call the rules that the kernels use, and are left for the
// compiler to vectorise. GCC will not work out both sides of a choice while it thinks that one may trap.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("no-trapping-math", "no-math-errno")
#endif
