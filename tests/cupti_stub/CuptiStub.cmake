# Needs the CUPTI of a CUDA 13 toolkit, whose structures it fills. Without one, its tests skip.
if(PHASELENS_HAS_CUDA AND CUDAToolkit_VERSION_MAJOR EQUAL 13 AND TARGET CUDA::cupti)
  add_library(cupti-stub SHARED ${CMAKE_CURRENT_LIST_DIR}/stub.cpp)
  set_target_properties(cupti-stub PROPERTIES OUTPUT_NAME cupti SUFFIX .so.stub)
  target_link_options(cupti-stub PRIVATE LINKER:--no-as-needed)
  target_link_libraries(cupti-stub PRIVATE CUDA::cupti SQLite::SQLite3)
endif()
