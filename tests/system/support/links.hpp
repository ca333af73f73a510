#pragma once

#include <string>

namespace lab {

// Far quicker than starting `ip`, for tests that need to be.
void rename_link(const std::string& from, const std::string& to);
void set_mtu(const std::string& name, int mtu);

}  // namespace lab
