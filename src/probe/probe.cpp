#include <string>

namespace rdma_qos {}  // namespace rdma_qos
