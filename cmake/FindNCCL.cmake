include(PlainLibrary)
cognate_find_plain_library(NCCL NCCL::NCCL nccl.h nccl)
