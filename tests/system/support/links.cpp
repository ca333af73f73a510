#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "support/files.hpp"
#include "support/links.hpp"

namespace lab {
namespace {

void change_link(const std::string& name, unsigned long operation, ifreq& request) {
  static const int kSocket = checked(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "socket");
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  checked(ioctl(kSocket, operation, &request), "changing " + name);
}

}  // namespace

void rename_link(const std::string& from, const std::string& to) {
  ifreq request{};
  to.copy(request.ifr_newname, IFNAMSIZ - 1);
  change_link(from, SIOCSIFNAME, request);
}

void set_mtu(const std::string& name, int mtu) {
  ifreq request{};
  request.ifr_mtu = mtu;
  change_link(name, SIOCSIFMTU, request);
}

}  // namespace lab
