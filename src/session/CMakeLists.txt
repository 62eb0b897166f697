rml_add_layer(session
  SOURCES context.cpp device_choice.cpp execution.cpp growth.cpp host_audit.cpp
          host_values.cpp hosts_part.cpp
          layout_hint.cpp model.cpp model_inputs.cpp outlook.cpp outputs.cpp plan_json.cpp probes.cpp
          profile.cpp segment.cpp segment_cache.cpp session.cpp
          state.cpp string_store.cpp summary.cpp tensor.cpp walk.cpp
  USES compile)
target_link_libraries(rml_session PRIVATE nlohmann_json::nlohmann_json)
