rml_add_layer(runtime
  SOURCES arena.cpp command_list.cpp constants.cpp evaluate.cpp pending_runs.cpp
          per_size_memory.cpp read_back.cpp recording_cache.cpp run.cpp runtime.cpp set_words.cpp
          state_guard.cpp
  USES device executable)
