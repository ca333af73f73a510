#include "rdma_qos/doctor/examination.hpp"

namespace rdma_qos {

FindingList check_switch(const Examination& /*host*/, Duration /*patience*/) {
  return {};
}

}  // namespace rdma_qos
