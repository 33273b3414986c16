find_package(nlohmann_json 3 REQUIRED)

fftlift_module(planner
  SOURCES
    advice.cpp cost_model.cpp decision.cpp engine_cache.cpp executor.cpp experience.cpp measure.cpp plan.cpp report.cpp
    startup_ledger.cpp usage.cpp wisdom.cpp wisdom_text.cpp witness.cpp
  USES fftlift_gpu)
target_link_libraries(fftlift_planner PRIVATE nlohmann_json::nlohmann_json)
