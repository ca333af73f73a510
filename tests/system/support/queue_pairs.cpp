#include "support/queue_pairs.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <rdma/ib_user_ioctl_verbs.h>
#include <rdma/ib_user_verbs.h>
#include <rdma/rdma_user_cm.h>
#include <unistd.h>

#include <cstring>
#include <stdexcept>

#include "support/files.hpp"

namespace lab {
namespace {

int open_verbs(const std::string& device) {
  const std::string nodes = "/sys/class/infiniband_verbs/";
  for (const std::string& node : list_directory(nodes)) {
    if (node.starts_with("uverbs") && read_file(nodes + node + "/ibdev") == device + "\n") {
      return checked(open(("/dev/infiniband/" + node).c_str(), O_RDWR | O_CLOEXEC), node);
    }
  }
  throw std::runtime_error(device + " has no verbs node");
}

template <typename Response, typename Request>
Response call(int descriptor, std::uint32_t command, Request* request) {
  Response response{};
  request->response = reinterpret_cast<std::uintptr_t>(&response);
  const std::size_t size = sizeof(ib_uverbs_cmd_hdr) + sizeof(Request);
  const ib_uverbs_cmd_hdr header{command, size / 4, sizeof(Response) / 4};
  std::string bytes(size, '\0');
  std::memcpy(bytes.data(), &header, sizeof(header));
  std::memcpy(bytes.data() + sizeof(header), request, sizeof(Request));
  checked(static_cast<int>(write(descriptor, bytes.data(), size)),
          "verb " + std::to_string(command));
  request->response = 0;
  return response;
}

template <typename Request>
void tell_rdma_cm(int descriptor, std::uint32_t command, const Request& request,
                  std::uint16_t response_size = 0) {
  const rdma_ucm_cmd_hdr header{command, sizeof(Request), response_size};
  std::string bytes(sizeof(header) + sizeof(Request), '\0');
  std::memcpy(bytes.data(), &header, sizeof(header));
  std::memcpy(bytes.data() + sizeof(header), &request, sizeof(Request));
  checked(static_cast<int>(write(descriptor, bytes.data(), bytes.size())),
          "rdma_cm command " + std::to_string(command));
}

}  // namespace

QueuePairs::QueuePairs(const std::string& device, int count) : descriptor_(open_verbs(device)) {
  ib_uverbs_get_context context{};
  const auto events =
      call<ib_uverbs_get_context_resp>(descriptor_, IB_USER_VERBS_CMD_GET_CONTEXT, &context);
  close(static_cast<int>(events.async_fd));
  ib_uverbs_alloc_pd domain{};
  ib_uverbs_create_cq queue{.cqe = 1, .comp_channel = -1};
  ib_uverbs_create_qp pair{.max_send_wr = 1, .max_recv_wr = 1, .qp_type = IB_UVERBS_QPT_RC};
  pair.pd_handle =
      call<ib_uverbs_alloc_pd_resp>(descriptor_, IB_USER_VERBS_CMD_ALLOC_PD, &domain).pd_handle;
  pair.send_cq_handle = pair.recv_cq_handle =
      call<ib_uverbs_create_cq_resp>(descriptor_, IB_USER_VERBS_CMD_CREATE_CQ, &queue).cq_handle;
  for (int made = 0; made < count; ++made) {
    call<ib_uverbs_create_qp_resp>(descriptor_, IB_USER_VERBS_CMD_CREATE_QP, &pair);
  }
}

QueuePairs::~QueuePairs() {
  close(descriptor_);
}

Listener::Listener(const std::string& ipv4_address, std::uint16_t port)
    : descriptor_(checked(open("/dev/infiniband/rdma_cm", O_RDWR | O_CLOEXEC), "rdma_cm")) {
  rdma_ucm_create_id_resp made{};
  tell_rdma_cm(
      descriptor_, RDMA_USER_CM_CMD_CREATE_ID,
      rdma_ucm_create_id{.response = reinterpret_cast<std::uintptr_t>(&made), .ps = RDMA_PS_TCP},
      sizeof(made));
  const sockaddr_in address{AF_INET, htons(port), {inet_addr(ipv4_address.c_str())}};
  rdma_ucm_bind_ip bind{.id = made.id};
  std::memcpy(&bind.addr, &address, sizeof(address));
  tell_rdma_cm(descriptor_, RDMA_USER_CM_CMD_BIND_IP, bind);
  tell_rdma_cm(descriptor_, RDMA_USER_CM_CMD_LISTEN, rdma_ucm_listen{made.id, 1});
}

Listener::~Listener() {
  close(descriptor_);
}

}  // namespace lab
