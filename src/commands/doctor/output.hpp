#pragma once

#include <string>

#include "commands/doctor/diagnosis.hpp"
#include "rdma_qos/output/terminal.hpp"

namespace rdma_qos {

/// With `quiet`, only what is worse than advice, and nothing if there is none.
std::string diagnosis_text(const Diagnosis& diagnosis, const Pen& pen, bool quiet);
std::string diagnosis_as_json(const Diagnosis& diagnosis);

}  // namespace rdma_qos
