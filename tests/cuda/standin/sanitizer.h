#pragma once

#if defined(__SANITIZE_ADDRESS__)
#define STANDIN_HAS_ASAN 1
#elif defined(__has_feature)
#define STANDIN_HAS_ASAN __has_feature(address_sanitizer)
#else
#define STANDIN_HAS_ASAN 0
#endif
