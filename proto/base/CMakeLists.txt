pileup_library(base PUBLIC pileup::physics fmt::fmt PRIVATE spdlog::spdlog)
target_compile_definitions(pileup_base PRIVATE PILEUP_VERSION="${PROJECT_VERSION}")
