pileup_library(base PUBLIC pileup::physics PRIVATE fmt::fmt)
target_compile_definitions(pileup_base PRIVATE PILEUP_VERSION="${PROJECT_VERSION}")
