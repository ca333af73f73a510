#include "rdma_qos/doctor/examination.hpp"

namespace rdma_qos {

FindingList check_multi_rail(const Examination& /*host*/) {
  return {};
}

}  // namespace rdma_qos
