find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Charts Svg GLOBAL)

# The only target that links Qt Charts, which is GPLv3 and deprecated.
add_library(phaselens_charts STATIC charts/series_plot.cpp)
target_link_libraries(phaselens_charts PUBLIC Qt6::Gui PRIVATE Qt6::Charts)

phaselens_sources(sources *.cpp)
list(FILTER sources EXCLUDE REGEX ^charts/)
add_library(phaselens_window STATIC ${sources} ../resources/resources.qrc)
set_target_properties(phaselens_window PROPERTIES AUTOMOC ON AUTORCC ON)
# Widgets only arrange and forward, so they are built for a short compile.
target_compile_options(phaselens_window PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(phaselens_window PUBLIC phaselens_stages phaselens_charts Qt6::Widgets PRIVATE Qt6::Svg)
